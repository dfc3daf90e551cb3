"""What an administrator finds in Setup: a new org's users and profiles, business hours and packages."""
