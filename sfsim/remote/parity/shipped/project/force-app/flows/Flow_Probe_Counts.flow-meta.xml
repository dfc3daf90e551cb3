<?xml version="1.0" encoding="UTF-8"?>
<Flow xmlns="http://soap.sforce.com/2006/04/metadata">
    <apiVersion>62.0</apiVersion>
    <assignments>
        <name>Read_Parent</name>
        <label>Read Parent</label>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <assignmentItems>
            <assignToReference>text</assignToReference>
            <operator>Assign</operator>
            <value><elementReference>$Record.Parent__r.Name</elementReference></value>
        </assignmentItems>
    </assignments>
    <decisions>
        <name>Which</name>
        <label>Which</label>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <defaultConnectorLabel>Otherwise</defaultConnectorLabel>
        <rules>
            <name>Is_Get_All</name>
            <label>Is Get All</label>
            <conditionLogic>and</conditionLogic>
            <conditions>
                <leftValueReference>$Record.Name</leftValueReference>
                <operator>EqualTo</operator>
                <rightValue><stringValue>count shared</stringValue></rightValue>
            </conditions>
            <connector><targetReference>Get_All</targetReference></connector>
        </rules>
        <rules>
            <name>Is_Get_First</name>
            <label>Is Get First</label>
            <conditionLogic>and</conditionLogic>
            <conditions>
                <leftValueReference>$Record.Name</leftValueReference>
                <operator>EqualTo</operator>
                <rightValue><stringValue>count first</stringValue></rightValue>
            </conditions>
            <connector><targetReference>Get_First</targetReference></connector>
        </rules>
        <rules>
            <name>Is_Get_Items</name>
            <label>Is Get Items</label>
            <conditionLogic>and</conditionLogic>
            <conditions>
                <leftValueReference>$Record.Name</leftValueReference>
                <operator>EqualTo</operator>
                <rightValue><stringValue>count loop</stringValue></rightValue>
            </conditions>
            <connector><targetReference>Get_Items</targetReference></connector>
        </rules>
        <rules>
            <name>Is_Call_Subflow</name>
            <label>Is Call Subflow</label>
            <conditionLogic>and</conditionLogic>
            <conditions>
                <leftValueReference>$Record.Name</leftValueReference>
                <operator>EqualTo</operator>
                <rightValue><stringValue>count subflow</stringValue></rightValue>
            </conditions>
            <connector><targetReference>Call_Subflow</targetReference></connector>
        </rules>
        <rules>
            <name>Is_Read_Parent</name>
            <label>Is Read Parent</label>
            <conditionLogic>and</conditionLogic>
            <conditions>
                <leftValueReference>$Record.Name</leftValueReference>
                <operator>EqualTo</operator>
                <rightValue><stringValue>count parent</stringValue></rightValue>
            </conditions>
            <connector><targetReference>Read_Parent</targetReference></connector>
        </rules>
        <rules>
            <name>Is_Guarded_Update</name>
            <label>Is Guarded Update</label>
            <conditionLogic>and</conditionLogic>
            <conditions>
                <leftValueReference>$Record.Name</leftValueReference>
                <operator>EqualTo</operator>
                <rightValue><stringValue>count guard</stringValue></rightValue>
            </conditions>
            <connector><targetReference>Guarded_Update</targetReference></connector>
        </rules>
        <rules>
            <name>Is_Go_Left</name>
            <label>Is Go Left</label>
            <conditionLogic>and</conditionLogic>
            <conditions>
                <leftValueReference>$Record.Name</leftValueReference>
                <operator>EqualTo</operator>
                <rightValue><stringValue>count left</stringValue></rightValue>
            </conditions>
            <connector><targetReference>Go_Left</targetReference></connector>
        </rules>
        <rules>
            <name>Is_Go_Right</name>
            <label>Is Go Right</label>
            <conditionLogic>and</conditionLogic>
            <conditions>
                <leftValueReference>$Record.Name</leftValueReference>
                <operator>EqualTo</operator>
                <rightValue><stringValue>count right</stringValue></rightValue>
            </conditions>
            <connector><targetReference>Go_Right</targetReference></connector>
        </rules>
        <rules>
            <name>Is_Create_Bad</name>
            <label>Is Create Bad</label>
            <conditionLogic>and</conditionLogic>
            <conditions>
                <leftValueReference>$Record.Name</leftValueReference>
                <operator>EqualTo</operator>
                <rightValue><stringValue>count fault</stringValue></rightValue>
            </conditions>
            <connector><targetReference>Create_Bad</targetReference></connector>
        </rules>
    </decisions>
    <label>Flow Probe Counts</label>
    <loops>
        <name>Each_Item</name>
        <label>Each Item</label>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <collectionReference>Get_Items</collectionReference>
        <iterationOrder>Asc</iterationOrder>
        <nextValueConnector><targetReference>Get_In_Loop</targetReference></nextValueConnector>
    </loops>
    <processType>AutoLaunchedFlow</processType>
    <recordCreates>
        <name>Go_Left</name>
        <label>Go Left</label>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <inputAssignments>
            <field>Name</field>
            <value><stringValue>event</stringValue></value>
        </inputAssignments>
        <inputAssignments>
            <field>Log__c</field>
            <value><stringValue>left</stringValue></value>
        </inputAssignments>
        <object>Flow_Probe__c</object>
    </recordCreates>
    <recordCreates>
        <name>Go_Right</name>
        <label>Go Right</label>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <inputAssignments>
            <field>Name</field>
            <value><stringValue>event</stringValue></value>
        </inputAssignments>
        <inputAssignments>
            <field>Log__c</field>
            <value><stringValue>right</stringValue></value>
        </inputAssignments>
        <object>Flow_Probe__c</object>
    </recordCreates>
    <recordCreates>
        <name>Create_Bad</name>
        <label>Create Bad</label>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <inputAssignments>
            <field>Name</field>
            <value><stringValue>value error</stringValue></value>
        </inputAssignments>
        <object>Flow_Probe__c</object>
    </recordCreates>
    <recordLookups>
        <name>Get_All</name>
        <label>Get All</label>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <filterLogic>and</filterLogic>
        <filters>
            <field>Name</field>
            <operator>EqualTo</operator>
            <value><stringValue>item</stringValue></value>
        </filters>
        <getFirstRecordOnly>false</getFirstRecordOnly>
        <object>Flow_Probe__c</object>
        <storeOutputAutomatically>true</storeOutputAutomatically>
    </recordLookups>
    <recordLookups>
        <name>Get_First</name>
        <label>Get First</label>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <filterLogic>and</filterLogic>
        <filters>
            <field>Name</field>
            <operator>EqualTo</operator>
            <value><stringValue>item</stringValue></value>
        </filters>
        <getFirstRecordOnly>true</getFirstRecordOnly>
        <object>Flow_Probe__c</object>
        <storeOutputAutomatically>true</storeOutputAutomatically>
    </recordLookups>
    <recordLookups>
        <name>Get_Items</name>
        <label>Get Items</label>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <connector><targetReference>Each_Item</targetReference></connector>
        <filterLogic>and</filterLogic>
        <filters>
            <field>Name</field>
            <operator>EqualTo</operator>
            <value><stringValue>item</stringValue></value>
        </filters>
        <getFirstRecordOnly>false</getFirstRecordOnly>
        <object>Flow_Probe__c</object>
        <storeOutputAutomatically>true</storeOutputAutomatically>
    </recordLookups>
    <recordLookups>
        <name>Get_In_Loop</name>
        <label>Get In Loop</label>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <connector><targetReference>Each_Item</targetReference></connector>
        <filterLogic>and</filterLogic>
        <filters>
            <field>Parent__c</field>
            <operator>EqualTo</operator>
            <value><elementReference>Each_Item.Id</elementReference></value>
        </filters>
        <getFirstRecordOnly>false</getFirstRecordOnly>
        <object>Flow_Probe__c</object>
        <storeOutputAutomatically>true</storeOutputAutomatically>
    </recordLookups>
    <recordUpdates>
        <name>Guarded_Update</name>
        <label>Guarded Update</label>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <filterLogic>and</filterLogic>
        <filters>
            <field>Amount__c</field>
            <operator>EqualTo</operator>
            <value><numberValue>1.0</numberValue></value>
        </filters>
        <inputAssignments>
            <field>Log__c</field>
            <value><stringValue>updated</stringValue></value>
        </inputAssignments>
        <inputReference>$Record</inputReference>
    </recordUpdates>
    <start>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <connector><targetReference>Which</targetReference></connector>
        <filterLogic>and</filterLogic>
        <filters>
            <field>Name</field>
            <operator>StartsWith</operator>
            <value><stringValue>count </stringValue></value>
        </filters>
        <object>Flow_Probe__c</object>
        <recordTriggerType>Create</recordTriggerType>
        <triggerType>RecordAfterSave</triggerType>
    </start>
    <status>Active</status>
    <subflows>
        <name>Call_Subflow</name>
        <label>Call Subflow</label>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <flowName>Flow_Probe_Subflow</flowName>
    </subflows>
    <variables>
        <name>text</name>
        <dataType>String</dataType>
        <isCollection>false</isCollection>
        <isInput>false</isInput>
        <isOutput>false</isOutput>
    </variables>
</Flow>
