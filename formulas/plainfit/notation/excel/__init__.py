"""What a spreadsheet's values and functions mean, as expressions."""
