<?xml version="1.0" encoding="UTF-8"?>
<CustomField xmlns="http://soap.sforce.com/2006/04/metadata">
    <fullName>Log__c</fullName>
    <label>Log</label>
    <length>255</length>
    <type>Text</type>
</CustomField>
