"""Getting data into the window, choosing and understanding its columns and rows, and taking the results out."""
