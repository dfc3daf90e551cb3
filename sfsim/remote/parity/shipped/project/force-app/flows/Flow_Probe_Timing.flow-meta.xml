<?xml version="1.0" encoding="UTF-8"?>
<Flow xmlns="http://soap.sforce.com/2006/04/metadata">
    <apiVersion>62.0</apiVersion>
    <assignments>
        <name>Add_1</name>
        <label>Add 1</label>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <assignmentItems>
            <assignToReference>total</assignToReference>
            <operator>Add</operator>
            <value><numberValue>1.0</numberValue></value>
        </assignmentItems>
        <connector><targetReference>Add_2</targetReference></connector>
    </assignments>
    <assignments>
        <name>Add_2</name>
        <label>Add 2</label>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <assignmentItems>
            <assignToReference>total</assignToReference>
            <operator>Add</operator>
            <value><numberValue>1.0</numberValue></value>
        </assignmentItems>
        <connector><targetReference>Add_3</targetReference></connector>
    </assignments>
    <assignments>
        <name>Add_3</name>
        <label>Add 3</label>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <assignmentItems>
            <assignToReference>total</assignToReference>
            <operator>Add</operator>
            <value><numberValue>1.0</numberValue></value>
        </assignmentItems>
        <connector><targetReference>Add_4</targetReference></connector>
    </assignments>
    <assignments>
        <name>Add_4</name>
        <label>Add 4</label>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <assignmentItems>
            <assignToReference>total</assignToReference>
            <operator>Add</operator>
            <value><numberValue>1.0</numberValue></value>
        </assignmentItems>
        <connector><targetReference>Add_5</targetReference></connector>
    </assignments>
    <assignments>
        <name>Add_5</name>
        <label>Add 5</label>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <assignmentItems>
            <assignToReference>total</assignToReference>
            <operator>Add</operator>
            <value><numberValue>1.0</numberValue></value>
        </assignmentItems>
        <connector><targetReference>Add_6</targetReference></connector>
    </assignments>
    <assignments>
        <name>Add_6</name>
        <label>Add 6</label>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <assignmentItems>
            <assignToReference>total</assignToReference>
            <operator>Add</operator>
            <value><numberValue>1.0</numberValue></value>
        </assignmentItems>
        <connector><targetReference>Add_7</targetReference></connector>
    </assignments>
    <assignments>
        <name>Add_7</name>
        <label>Add 7</label>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <assignmentItems>
            <assignToReference>total</assignToReference>
            <operator>Add</operator>
            <value><numberValue>1.0</numberValue></value>
        </assignmentItems>
        <connector><targetReference>Add_8</targetReference></connector>
    </assignments>
    <assignments>
        <name>Add_8</name>
        <label>Add 8</label>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <assignmentItems>
            <assignToReference>total</assignToReference>
            <operator>Add</operator>
            <value><numberValue>1.0</numberValue></value>
        </assignmentItems>
        <connector><targetReference>Add_9</targetReference></connector>
    </assignments>
    <assignments>
        <name>Add_9</name>
        <label>Add 9</label>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <assignmentItems>
            <assignToReference>total</assignToReference>
            <operator>Add</operator>
            <value><numberValue>1.0</numberValue></value>
        </assignmentItems>
        <connector><targetReference>Add_10</targetReference></connector>
    </assignments>
    <assignments>
        <name>Add_10</name>
        <label>Add 10</label>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <assignmentItems>
            <assignToReference>total</assignToReference>
            <operator>Add</operator>
            <value><numberValue>1.0</numberValue></value>
        </assignmentItems>
    </assignments>
    <assignments>
        <name>Count_It</name>
        <label>Count It</label>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <assignmentItems>
            <assignToReference>total</assignToReference>
            <operator>Add</operator>
            <value><numberValue>1.0</numberValue></value>
        </assignmentItems>
        <connector><targetReference>Each_Item</targetReference></connector>
    </assignments>
    <collectionProcessors>
        <name>Keep_Items</name>
        <label>Keep Items</label>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <assignNextValueToReference>item</assignNextValueToReference>
        <collectionProcessorType>FilterCollectionProcessor</collectionProcessorType>
        <collectionReference>Get_Items</collectionReference>
        <conditionLogic>and</conditionLogic>
        <conditions>
            <leftValueReference>item.Name</leftValueReference>
            <operator>EqualTo</operator>
            <rightValue><stringValue>item</stringValue></rightValue>
        </conditions>
        <elementSubtype>FilterCollectionProcessor</elementSubtype>
    </collectionProcessors>
    <decisions>
        <name>Which</name>
        <label>Which</label>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <defaultConnectorLabel>Otherwise</defaultConnectorLabel>
        <rules>
            <name>Is_Add_1</name>
            <label>Is Add 1</label>
            <conditionLogic>and</conditionLogic>
            <conditions>
                <leftValueReference>$Record.Name</leftValueReference>
                <operator>EqualTo</operator>
                <rightValue><stringValue>time elements</stringValue></rightValue>
            </conditions>
            <connector><targetReference>Add_1</targetReference></connector>
        </rules>
        <rules>
            <name>Needs_Items</name>
            <label>Needs Items</label>
            <conditionLogic>and</conditionLogic>
            <conditions>
                <leftValueReference>$Record.Name</leftValueReference>
                <operator>StartsWith</operator>
                <rightValue><stringValue>time items</stringValue></rightValue>
            </conditions>
            <connector><targetReference>Get_Items</targetReference></connector>
        </rules>
    </decisions>
    <decisions>
        <name>What_With_Them</name>
        <label>What With Them</label>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <defaultConnectorLabel>Otherwise</defaultConnectorLabel>
        <rules>
            <name>Is_Each_Item</name>
            <label>Is Each Item</label>
            <conditionLogic>and</conditionLogic>
            <conditions>
                <leftValueReference>$Record.Name</leftValueReference>
                <operator>EqualTo</operator>
                <rightValue><stringValue>time items loop</stringValue></rightValue>
            </conditions>
            <connector><targetReference>Each_Item</targetReference></connector>
        </rules>
        <rules>
            <name>Is_Keep_Items</name>
            <label>Is Keep Items</label>
            <conditionLogic>and</conditionLogic>
            <conditions>
                <leftValueReference>$Record.Name</leftValueReference>
                <operator>EqualTo</operator>
                <rightValue><stringValue>time items filter</stringValue></rightValue>
            </conditions>
            <connector><targetReference>Keep_Items</targetReference></connector>
        </rules>
    </decisions>
    <label>Flow Probe Timing</label>
    <loops>
        <name>Each_Item</name>
        <label>Each Item</label>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <collectionReference>Get_Items</collectionReference>
        <iterationOrder>Asc</iterationOrder>
        <nextValueConnector><targetReference>Count_It</targetReference></nextValueConnector>
    </loops>
    <processType>AutoLaunchedFlow</processType>
    <recordLookups>
        <name>Get_Items</name>
        <label>Get Items</label>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <connector><targetReference>What_With_Them</targetReference></connector>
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
    <start>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <connector><targetReference>Which</targetReference></connector>
        <filterLogic>and</filterLogic>
        <filters>
            <field>Name</field>
            <operator>StartsWith</operator>
            <value><stringValue>time </stringValue></value>
        </filters>
        <object>Flow_Probe__c</object>
        <recordTriggerType>Create</recordTriggerType>
        <triggerType>RecordAfterSave</triggerType>
    </start>
    <status>Active</status>
    <variables>
        <name>total</name>
        <dataType>Number</dataType>
        <isCollection>false</isCollection>
        <isInput>false</isInput>
        <isOutput>false</isOutput>
        <scale>0</scale>
        <value><numberValue>0.0</numberValue></value>
    </variables>
    <variables>
        <name>item</name>
        <dataType>SObject</dataType>
        <isCollection>false</isCollection>
        <isInput>false</isInput>
        <isOutput>false</isOutput>
        <objectType>Flow_Probe__c</objectType>
    </variables>
</Flow>
