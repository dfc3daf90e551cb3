"""What an admin carries to a real org: plans, the Apex that they call for, and schedule files.

The `release` layer below does deployments and refreshes inside sfsim. This one writes down how to do them in
Salesforce. All text from the org goes into Apex through `apex_text`, so that a name cannot inject code.
"""
