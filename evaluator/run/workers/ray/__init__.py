"""Playing a run's episodes on Ray workers. Only `connection` may be imported before Ray has been set up."""
