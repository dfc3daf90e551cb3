<?xml version="1.0" encoding="UTF-8"?>
<Flow xmlns="http://soap.sforce.com/2006/04/metadata">
    <apiVersion>62.0</apiVersion>
    <label>Flow Probe Recursion</label>
    <processType>AutoLaunchedFlow</processType>
    <recordCreates>
        <name>Note_It</name>
        <label>Note It</label>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <inputAssignments>
            <field>Name</field>
            <value><stringValue>event</stringValue></value>
        </inputAssignments>
        <inputAssignments>
            <field>Log__c</field>
            <value><elementReference>$Record.Name</elementReference></value>
        </inputAssignments>
        <object>Flow_Probe__c</object>
    </recordCreates>
    <start>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <connector><targetReference>Note_It</targetReference></connector>
        <filterLogic>and</filterLogic>
        <filters>
            <field>Name</field>
            <operator>StartsWith</operator>
            <value><stringValue>recursion </stringValue></value>
        </filters>
        <object>Flow_Probe__c</object>
        <recordTriggerType>Update</recordTriggerType>
        <triggerType>RecordAfterSave</triggerType>
    </start>
    <status>Active</status>
</Flow>
