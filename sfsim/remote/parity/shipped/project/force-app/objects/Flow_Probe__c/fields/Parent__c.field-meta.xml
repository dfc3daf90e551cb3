<?xml version="1.0" encoding="UTF-8"?>
<CustomField xmlns="http://soap.sforce.com/2006/04/metadata">
    <deleteConstraint>SetNull</deleteConstraint>
    <fullName>Parent__c</fullName>
    <label>Parent</label>
    <referenceTo>Flow_Probe__c</referenceTo>
    <relationshipLabel>Children</relationshipLabel>
    <relationshipName>Children</relationshipName>
    <type>Lookup</type>
</CustomField>
