"""What each picture shows and how it is zoomed and panned. A view lays out panels; a widget draws them."""
