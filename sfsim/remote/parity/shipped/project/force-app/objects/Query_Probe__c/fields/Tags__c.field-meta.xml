<?xml version="1.0" encoding="UTF-8"?>
<CustomField xmlns="http://soap.sforce.com/2006/04/metadata">
    <fullName>Tags__c</fullName>
    <label>Tags</label>
    <type>MultiselectPicklist</type>
    <valueSet>
        <valueSetDefinition>
            <sorted>false</sorted>
            <value><fullName>Red</fullName><default>false</default><label>Red</label></value>
            <value><fullName>Green</fullName><default>false</default><label>Green</label></value>
            <value><fullName>Blue</fullName><default>false</default><label>Blue</label></value>
            <value><fullName>Redwood</fullName><default>false</default><label>Redwood</label></value>
        </valueSetDefinition>
    </valueSet>
    <visibleLines>4</visibleLines>
</CustomField>
