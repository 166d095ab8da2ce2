"""What the columns say of the errors: which describe a case, which tell, and the patterns in them."""
