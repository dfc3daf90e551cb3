files:
  Keeper.cls: |
    public class Keeper implements Database.Batchable<Integer>, Database.Stateful {
        public enum Mode { SLOW, FAST }
        public class Key {
            String text = 'k';
            public Boolean equals(Object other) { return ((Key) other).text == text; }
            public Integer hashCode() { return text == null ? 0 : text.hashCode(); }
        }
        public class OwnException extends Exception {}
        public static Integer perTransaction = 0;
        public Object kept;
        public Key sample = new Key();
        public Map<Key, Integer> byKey = new Map<Key, Integer>{sample => 1};
        transient Integer lost = 5;
        Integer total = 0;
        public Iterable<Integer> start(Database.BatchableContext context) { return new List<Integer>{1, 2, 3}; }
        public void execute(Database.BatchableContext context, List<Integer> scope) {
            total += scope[0] + perTransaction++;
        }
        public void finish(Database.BatchableContext context) {
            System.debug(kept ?? total + ' ' + lost + ' ' + byKey.get(sample));
        }
    }
  Forgetful.cls: |
    public class Forgetful implements Database.Batchable<SObject> {
        Integer seen = 0;
        public Database.QueryLocator start(Database.BatchableContext context) {
            return Database.getQueryLocator([SELECT Id FROM Account]);
        }
        public void execute(Database.BatchableContext context, List<Account> scope) { System.debug(seen += scope.size()); }
        public void finish(Database.BatchableContext context) { System.debug(seen); }
        @future
        public static void later(Set<Id> ids, Long big) { System.debug(ids.size() + ' ' + (big + 1)); }
    }

probes:
  stateful-job-keeps-fields:
    documented: a Stateful job keeps its fields and its keys, but not transient or static ones
    source: Apex Developer Guide, "Use Batch Apex"
    only_in_sfsim: it takes more than one transaction
    apex: |
      Database.executeBatch(new Keeper(), 1);
      -- advance 1h
    output: 6 null 1
  another-job-starts-each:
    documented: another job starts each transaction as it was submitted
    source: Apex Developer Guide, "Use Batch Apex"
    only_in_sfsim: it takes more than one transaction
    apex: |
      insert new List<Account>{new Account(Name = 'a'), new Account(Name = 'b')};
      Database.executeBatch(new Forgetful(), 1);
      -- advance 1h
    output: |
      1
      1
      0
  future-method-gets-copies:
    documented: a future method gets copies of its arguments
    source: Apex Developer Guide, "Future Methods"
    only_in_sfsim: it takes more than one transaction
    apex: |
      Set<Id> ids = new Set<Id>{UserInfo.getUserId()};
      Forgetful.later(ids, 2147483647);
      ids.clear();
      -- advance 1h
    output: 1 2147483648
  every-kind-value-comes:
    assumed: every kind of value comes back as it went in
    only_in_sfsim: it takes more than one transaction
    apex: |
      Keeper job = new Keeper();
      List<Object> loop1 = new List<Object>();
      loop1.add(loop1);
      job.kept = new List<Object>{
          new List<Object>{5000000000L, 1.50, 2.5d, true, null, Blob.valueOf('ab'), Keeper.Mode.FAST, Keeper.class},
          new List<Object>{Date.newInstance(2027, 1, 2), Datetime.newInstanceGmt(2027, 1, 2, 3, 4, 5), Time.newInstance(1, 2, 3, 4)},
          new Map<Long, Set<String>>{1L => new Set<String>{'a'}}, new Account(Name = 'Acme'), Account.SObjectType,
          new Keeper.OwnException('own'), new MathException('theirs'), List<Account>.class, loop1
      };
      Database.executeBatch(job);
      -- advance 1h
    output: '((5000000000, 1.50, 2.5, true, null, Blob[2], FAST, Keeper), (2027-01-02 00:00:00, 2027-01-02 03:04:05, 01:02:03.004Z), {1={a}}, Account:{Name=Acme}, Account, OwnException:[]: own, System.MathException: theirs, List<Account>, ((already output)))'
