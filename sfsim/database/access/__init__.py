"""What a user may see and do: permissions on objects and fields, and the sharing of records."""
