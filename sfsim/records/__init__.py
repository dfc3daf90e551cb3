"""Records as code sees them, and the heap that they and other values take."""
