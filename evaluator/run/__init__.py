"""Planning a run, playing its episodes and saving them."""
