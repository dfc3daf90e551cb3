"""Reading Salesforce metadata. Nothing here changes an org."""
