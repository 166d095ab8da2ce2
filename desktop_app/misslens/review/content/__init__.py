"""What a case holds to be read or looked at, found from the data and laid out for any front end."""
