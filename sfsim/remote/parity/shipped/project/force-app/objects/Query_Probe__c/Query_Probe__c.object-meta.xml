<?xml version="1.0" encoding="UTF-8"?>
<CustomObject xmlns="http://soap.sforce.com/2006/04/metadata">
    <deploymentStatus>Deployed</deploymentStatus>
    <description>sfsim's query probes save these, and roll them back.</description>
    <enableActivities>true</enableActivities>
    <label>Query Probe</label>
    <nameField>
        <label>Name</label>
        <type>Text</type>
    </nameField>
    <pluralLabel>Query Probes</pluralLabel>
    <sharingModel>ReadWrite</sharingModel>
</CustomObject>
