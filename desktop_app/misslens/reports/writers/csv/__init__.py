"""Tables of raw values, for CSV files and DataFrames. `tables` lists them."""
