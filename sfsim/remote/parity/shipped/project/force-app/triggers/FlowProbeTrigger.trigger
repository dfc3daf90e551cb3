trigger FlowProbeTrigger on Flow_Probe__c (before delete, after update) {
    List<Flow_Probe__c> toSave = new List<Flow_Probe__c>();
    if (Trigger.isDelete) {
        toSave.add(new Flow_Probe__c(Name = 'event', Log__c = 'trigger'));
        insert toSave;
    } else if (Trigger.new[0].Name == 'recursion open' && Trigger.new[0].Amount__c == 1) {
        // One statement saves the record whose own save is still open, and another record.
        toSave.add(new Flow_Probe__c(Id = Trigger.new[0].Id, Amount__c = 2));
        toSave.add(new Flow_Probe__c(Id = Trigger.new[0].Parent__c, Amount__c = 2));
        update toSave;
    }
}
