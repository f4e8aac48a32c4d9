"""Split conditions into blocks, and count them in each snapshot."""
