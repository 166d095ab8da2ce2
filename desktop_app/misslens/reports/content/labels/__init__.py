"""How far the labels can be believed: late ones, and those that reviews corrected."""
