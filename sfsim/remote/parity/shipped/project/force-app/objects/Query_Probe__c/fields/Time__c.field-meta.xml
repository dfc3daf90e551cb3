<?xml version="1.0" encoding="UTF-8"?>
<CustomField xmlns="http://soap.sforce.com/2006/04/metadata">
    <fullName>Time__c</fullName>
    <label>Time</label>
    <type>Time</type>
</CustomField>
