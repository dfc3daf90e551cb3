<?xml version="1.0" encoding="UTF-8"?>
<CustomObject xmlns="http://soap.sforce.com/2006/04/metadata">
    <deploymentStatus>Deployed</deploymentStatus>
    <description>sfsim's flow probes save these, and roll them back.</description>
    <label>Flow Probe</label>
    <nameField>
        <label>Name</label>
        <type>Text</type>
    </nameField>
    <pluralLabel>Flow Probes</pluralLabel>
    <sharingModel>ReadWrite</sharingModel>
</CustomObject>
