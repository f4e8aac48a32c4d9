"""Building-block analysis of classifier populations (Lanzi, Rocca and Solari, 2007)."""
