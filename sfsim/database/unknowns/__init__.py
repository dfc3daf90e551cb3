"""What sfsim does not know about an org: noting it when a run reaches it, and telling the reader."""
