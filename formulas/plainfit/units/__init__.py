"""Units as people write them: their spellings, their factors, and the headings that state them."""
