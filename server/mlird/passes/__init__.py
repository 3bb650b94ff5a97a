"""Pass dumps: their sections, what each pass changed, and the path of one op through them."""
