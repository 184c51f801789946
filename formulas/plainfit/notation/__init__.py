"""Text into models: a paper's notation, Excel's, and a workbook's cells."""
