<?xml version="1.0" encoding="UTF-8"?>
<Flow xmlns="http://soap.sforce.com/2006/04/metadata">
    <apiVersion>62.0</apiVersion>
    <assignments>
        <name>Use_Formula</name>
        <label>Use Formula</label>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <assignmentItems>
            <assignToReference>total</assignToReference>
            <operator>Assign</operator>
            <value><numberValue>1.0</numberValue></value>
        </assignmentItems>
        <assignmentItems>
            <assignToReference>$Record.Amount__c</assignToReference>
            <operator>Assign</operator>
            <value><elementReference>doubled</elementReference></value>
        </assignmentItems>
        <assignmentItems>
            <assignToReference>total</assignToReference>
            <operator>Assign</operator>
            <value><numberValue>5.0</numberValue></value>
        </assignmentItems>
        <connector><targetReference>Use_It_Again</targetReference></connector>
    </assignments>
    <assignments>
        <name>Use_It_Again</name>
        <label>Use It Again</label>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <assignmentItems>
            <assignToReference>$Record.Amount__c</assignToReference>
            <operator>Add</operator>
            <value><elementReference>doubled</elementReference></value>
        </assignmentItems>
    </assignments>
    <assignments>
        <name>Copy_Record</name>
        <label>Copy Record</label>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <assignmentItems>
            <assignToReference>one.Name</assignToReference>
            <operator>Assign</operator>
            <value><stringValue>first</stringValue></value>
        </assignmentItems>
        <assignmentItems>
            <assignToReference>other</assignToReference>
            <operator>Assign</operator>
            <value><elementReference>one</elementReference></value>
        </assignmentItems>
        <assignmentItems>
            <assignToReference>one.Name</assignToReference>
            <operator>Assign</operator>
            <value><stringValue>second</stringValue></value>
        </assignmentItems>
        <connector><targetReference>Log_Copy</targetReference></connector>
    </assignments>
    <assignments>
        <name>Log_Copy</name>
        <label>Log Copy</label>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <assignmentItems>
            <assignToReference>$Record.Log__c</assignToReference>
            <operator>Assign</operator>
            <value><elementReference>other.Name</elementReference></value>
        </assignmentItems>
    </assignments>
    <assignments>
        <name>Log_Less</name>
        <label>Log Less</label>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <assignmentItems>
            <assignToReference>$Record.Log__c</assignToReference>
            <operator>Assign</operator>
            <value><stringValue>less</stringValue></value>
        </assignmentItems>
    </assignments>
    <assignments>
        <name>Add_To_Null</name>
        <label>Add To Null</label>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <assignmentItems>
            <assignToReference>unset</assignToReference>
            <operator>Add</operator>
            <value><numberValue>2.0</numberValue></value>
        </assignmentItems>
        <assignmentItems>
            <assignToReference>$Record.Amount__c</assignToReference>
            <operator>Assign</operator>
            <value><elementReference>unset</elementReference></value>
        </assignmentItems>
    </assignments>
    <assignments>
        <name>Log_End</name>
        <label>Log End</label>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <assignmentItems>
            <assignToReference>$Record.Log__c</assignToReference>
            <operator>Assign</operator>
            <value><stringValue>ended</stringValue></value>
        </assignmentItems>
    </assignments>
    <assignments>
        <name>Log_Found</name>
        <label>Log Found</label>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <assignmentItems>
            <assignToReference>$Record.Log__c</assignToReference>
            <operator>Assign</operator>
            <value><elementReference>Find_By_Null.Name</elementReference></value>
        </assignmentItems>
    </assignments>
    <assignments>
        <name>Cross_Lookup</name>
        <label>Cross Lookup</label>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <assignmentItems>
            <assignToReference>$Record.Log__c</assignToReference>
            <operator>Assign</operator>
            <value><stringValue>[{!$Record.Parent__r.Name}]</stringValue></value>
        </assignmentItems>
    </assignments>
    <assignments>
        <name>Read_Prior</name>
        <label>Read Prior</label>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <assignmentItems>
            <assignToReference>$Record.Log__c</assignToReference>
            <operator>Assign</operator>
            <value><stringValue>[{!$Record__Prior.Name}]</stringValue></value>
        </assignmentItems>
    </assignments>
    <assignments>
        <name>Use_Hidden</name>
        <label>Use Hidden</label>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <assignmentItems>
            <assignToReference>$Record.Hidden__c</assignToReference>
            <operator>Assign</operator>
            <value><stringValue>written</stringValue></value>
        </assignmentItems>
        <assignmentItems>
            <assignToReference>$Record.Log__c</assignToReference>
            <operator>Assign</operator>
            <value><elementReference>$Record.Hidden__c</elementReference></value>
        </assignmentItems>
    </assignments>
    <assignments>
        <name>Read_User</name>
        <label>Read User</label>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <assignmentItems>
            <assignToReference>$Record.Log__c</assignToReference>
            <operator>Assign</operator>
            <value><elementReference>$User.Username</elementReference></value>
        </assignmentItems>
    </assignments>
    <customErrors>
        <name>Refuse</name>
        <label>Refuse</label>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <customErrorMessages>
            <errorMessage>Refused by the probe</errorMessage>
            <isFieldError>false</isFieldError>
        </customErrorMessages>
    </customErrors>
    <decisions>
        <name>Which</name>
        <label>Which</label>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <defaultConnectorLabel>Otherwise</defaultConnectorLabel>
        <rules>
            <name>Is_Use_Formula</name>
            <label>Is Use Formula</label>
            <conditionLogic>and</conditionLogic>
            <conditions>
                <leftValueReference>$Record.Name</leftValueReference>
                <operator>EqualTo</operator>
                <rightValue><stringValue>value formula</stringValue></rightValue>
            </conditions>
            <connector><targetReference>Use_Formula</targetReference></connector>
        </rules>
        <rules>
            <name>Is_Copy_Record</name>
            <label>Is Copy Record</label>
            <conditionLogic>and</conditionLogic>
            <conditions>
                <leftValueReference>$Record.Name</leftValueReference>
                <operator>EqualTo</operator>
                <rightValue><stringValue>value copy</stringValue></rightValue>
            </conditions>
            <connector><targetReference>Copy_Record</targetReference></connector>
        </rules>
        <rules>
            <name>Is_Order_Null</name>
            <label>Is Order Null</label>
            <conditionLogic>and</conditionLogic>
            <conditions>
                <leftValueReference>$Record.Name</leftValueReference>
                <operator>EqualTo</operator>
                <rightValue><stringValue>value null order</stringValue></rightValue>
            </conditions>
            <connector><targetReference>Order_Null</targetReference></connector>
        </rules>
        <rules>
            <name>Is_Add_To_Null</name>
            <label>Is Add To Null</label>
            <conditionLogic>and</conditionLogic>
            <conditions>
                <leftValueReference>$Record.Name</leftValueReference>
                <operator>EqualTo</operator>
                <rightValue><stringValue>value null add</stringValue></rightValue>
            </conditions>
            <connector><targetReference>Add_To_Null</targetReference></connector>
        </rules>
        <rules>
            <name>Is_Each_Of_Null</name>
            <label>Is Each Of Null</label>
            <conditionLogic>and</conditionLogic>
            <conditions>
                <leftValueReference>$Record.Name</leftValueReference>
                <operator>EqualTo</operator>
                <rightValue><stringValue>value null loop</stringValue></rightValue>
            </conditions>
            <connector><targetReference>Each_Of_Null</targetReference></connector>
        </rules>
        <rules>
            <name>Is_Find_By_Null</name>
            <label>Is Find By Null</label>
            <conditionLogic>and</conditionLogic>
            <conditions>
                <leftValueReference>$Record.Name</leftValueReference>
                <operator>EqualTo</operator>
                <rightValue><stringValue>value null filter</stringValue></rightValue>
            </conditions>
            <connector><targetReference>Find_By_Null</targetReference></connector>
        </rules>
        <rules>
            <name>Is_Cross_Lookup</name>
            <label>Is Cross Lookup</label>
            <conditionLogic>and</conditionLogic>
            <conditions>
                <leftValueReference>$Record.Name</leftValueReference>
                <operator>EqualTo</operator>
                <rightValue><stringValue>value empty lookup</stringValue></rightValue>
            </conditions>
            <connector><targetReference>Cross_Lookup</targetReference></connector>
        </rules>
        <rules>
            <name>Is_Read_Prior</name>
            <label>Is Read Prior</label>
            <conditionLogic>and</conditionLogic>
            <conditions>
                <leftValueReference>$Record.Name</leftValueReference>
                <operator>EqualTo</operator>
                <rightValue><stringValue>value prior</stringValue></rightValue>
            </conditions>
            <connector><targetReference>Read_Prior</targetReference></connector>
        </rules>
        <rules>
            <name>Is_Use_Hidden</name>
            <label>Is Use Hidden</label>
            <conditionLogic>and</conditionLogic>
            <conditions>
                <leftValueReference>$Record.Name</leftValueReference>
                <operator>EqualTo</operator>
                <rightValue><stringValue>value hidden</stringValue></rightValue>
            </conditions>
            <connector><targetReference>Use_Hidden</targetReference></connector>
        </rules>
        <rules>
            <name>Is_Read_User</name>
            <label>Is Read User</label>
            <conditionLogic>and</conditionLogic>
            <conditions>
                <leftValueReference>$Record.Name</leftValueReference>
                <operator>EqualTo</operator>
                <rightValue><stringValue>value user</stringValue></rightValue>
            </conditions>
            <connector><targetReference>Read_User</targetReference></connector>
        </rules>
        <rules>
            <name>Is_Refuse</name>
            <label>Is Refuse</label>
            <conditionLogic>and</conditionLogic>
            <conditions>
                <leftValueReference>$Record.Name</leftValueReference>
                <operator>EqualTo</operator>
                <rightValue><stringValue>value error</stringValue></rightValue>
            </conditions>
            <connector><targetReference>Refuse</targetReference></connector>
        </rules>
    </decisions>
    <decisions>
        <name>Order_Null</name>
        <label>Order Null</label>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <defaultConnectorLabel>Otherwise</defaultConnectorLabel>
        <rules>
            <name>Null_Is_Less</name>
            <label>Null Is Less</label>
            <conditionLogic>and</conditionLogic>
            <conditions>
                <leftValueReference>unset</leftValueReference>
                <operator>LessThan</operator>
                <rightValue><numberValue>1.0</numberValue></rightValue>
            </conditions>
            <connector><targetReference>Log_Less</targetReference></connector>
        </rules>
    </decisions>
    <formulas>
        <name>doubled</name>
        <dataType>Number</dataType>
        <expression>{!total} * 2</expression>
        <scale>0</scale>
    </formulas>
    <label>Flow Probe Values</label>
    <loops>
        <name>Each_Of_Null</name>
        <label>Each Of Null</label>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <collectionReference>none</collectionReference>
        <iterationOrder>Asc</iterationOrder>
        <nextValueConnector><targetReference>Each_Of_Null</targetReference></nextValueConnector>
        <noMoreValuesConnector><targetReference>Log_End</targetReference></noMoreValuesConnector>
    </loops>
    <processType>AutoLaunchedFlow</processType>
    <recordLookups>
        <name>Find_By_Null</name>
        <label>Find By Null</label>
        <locationX>0</locationX>
        <locationY>0</locationY>
        <connector><targetReference>Log_Found</targetReference></connector>
        <filterLogic>and</filterLogic>
        <filters>
            <field>Name</field>
            <operator>EqualTo</operator>
            <value><stringValue>blank</stringValue></value>
        </filters>
        <filters>
            <field>Log__c</field>
            <operator>EqualTo</operator>
            <value><elementReference>$Record.Log__c</elementReference></value>
        </filters>
        <getFirstRecordOnly>true</getFirstRecordOnly>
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
            <value><stringValue>value </stringValue></value>
        </filters>
        <object>Flow_Probe__c</object>
        <recordTriggerType>Create</recordTriggerType>
        <triggerType>RecordBeforeSave</triggerType>
    </start>
    <status>Active</status>
    <variables>
        <name>total</name>
        <dataType>Number</dataType>
        <isCollection>false</isCollection>
        <isInput>false</isInput>
        <isOutput>false</isOutput>
        <scale>0</scale>
    </variables>
    <variables>
        <name>unset</name>
        <dataType>Number</dataType>
        <isCollection>false</isCollection>
        <isInput>false</isInput>
        <isOutput>false</isOutput>
        <scale>0</scale>
    </variables>
    <variables>
        <name>one</name>
        <dataType>SObject</dataType>
        <isCollection>false</isCollection>
        <isInput>false</isInput>
        <isOutput>false</isOutput>
        <objectType>Flow_Probe__c</objectType>
    </variables>
    <variables>
        <name>other</name>
        <dataType>SObject</dataType>
        <isCollection>false</isCollection>
        <isInput>false</isInput>
        <isOutput>false</isOutput>
        <objectType>Flow_Probe__c</objectType>
    </variables>
    <variables>
        <name>none</name>
        <dataType>SObject</dataType>
        <isCollection>true</isCollection>
        <isInput>false</isInput>
        <isOutput>false</isOutput>
        <objectType>Flow_Probe__c</objectType>
    </variables>
</Flow>
