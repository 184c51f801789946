"""Several models scored and ranked on the same rows."""
