files:
  Factory.cls: |
    @IsTest
    public class Factory {
        public static Account make() { return new Account(Name = 'a'); }
    }
  Chain.cls: |
    public abstract class Chain implements Database.Batchable<Object> {
        public class Link {}
        protected abstract void execute(Link link, Iterable<Object> scope);
        public Iterable<Object> start(Database.BatchableContext context) { return new List<Object>{1}; }
        public void execute(Database.BatchableContext context, Iterable<Object> scope) { execute(new Link(), scope); }
        public void finish(Database.BatchableContext context) {}
    }
  Step.cls: |
    public class Step extends Chain {
        protected override void execute(Link link, Iterable<Object> scope) { System.debug(link); }
    }
  Typed.cls: |
    public class Typed implements Database.Batchable<SObject> {
        public Database.QueryLocator start(Database.BatchableContext c) { return Database.getQueryLocator('SELECT Id FROM User'); }
        public void execute(Database.BatchableContext c, List<Account> scope) { System.debug('ran'); }
        public void finish(Database.BatchableContext c) {}
    }
  Keeper.cls: |
    public class Keeper implements Queueable {
        public Object held;
        public static String typeOf(Object value) {
            try { return String.valueOf((Date) value); }
            catch (TypeException e) { return e.getMessage().substringBetween('type ', ' to'); }
        }
        public void execute(QueueableContext context) { System.debug(typeOf(held)); }
    }

probes:
  id-held-object-keeps:
    assumed: an Id that is held as an Object keeps its type, and text that looks like one stays text
    only_in_sfsim: it takes more than one transaction
    apex: |
      Id user = UserInfo.getUserId();
      Object held = user;
      System.debug(new List<String>{
          Keeper.typeOf(held), Keeper.typeOf((String) user), Keeper.typeOf((String) held), Keeper.typeOf((Id) held),
          Keeper.typeOf(new User(Id = user).get('Id')), Keeper.typeOf(new Map<String, Object>{'a' => user}.get('a'))
      });
      Keeper job = new Keeper();
      job.held = user;
      System.enqueueJob(job);
      -- advance 1m
    output: |
      (Id, String, String, Id, Id, Id)
      Id
  id-held-object-all:
    assumed: an Id that is held as an Object does all that its text does
    needs_empty: [Account]
    apex: |
      Id user = UserInfo.getUserId();
      Object held = user, text = (String) user;
      Assert.areEqual(text, held);
      System.debug(new List<Boolean>{
          held == text, text == held, held.equals(text), held instanceof String, held instanceof Id,
          held.hashCode() == text.hashCode(), new Set<Object>{held}.contains(text), '' + held == user,
          JSON.serialize(new Map<Object, Object>{held => held}) == '{"' + user + '":"' + user + '"}'
      });
      Account account = new Account(Name = 'a');
      account.put('OwnerId', held);
      account.put('Description', held);
      insert account;
      Map<String, Object> binds = new Map<String, Object>{'one' => user, 'all' => new List<Object>{user, text}};
      String soql = 'SELECT COUNT() FROM Account WHERE OwnerId = :one AND (OwnerId IN :all OR Name LIKE \'b%\')';
      System.debug(Database.countQueryWithBinds(soql, binds, AccessLevel.SYSTEM_MODE));
    output: |
      (true, true, true, true, true, true, true, true, true)
      1
  element-read-through-list:
    assumed: an element that is read through a list of a wider type has that type
    apex: |
      List<Decimal> numbers = new List<Integer>{1};
      Map<String, Double> halves = new Map<String, Integer>{'a' => 1};
      List<Datetime> moments = new List<Date>{Date.newInstance(2027, 1, 4)};
      for (Decimal each : numbers) System.debug(each.setScale(1));
      System.debug(numbers[0].scale() + ' ' + numbers.get(0).scale() + ' ' + halves.get('a') + ' ' + halves.get('b'));
      System.debug(moments[0].addHours(1));
    output: |
      1.0
      0 0 1.0 null
      2027-01-04 01:00:00
  equal-texts-held-objects:
    assumed: equal texts that are held as Objects are one object
    apex: |
      Object one = 'ab', other = 'a'.toLowerCase() + 'b', upper = 'AB';
      System.debug((one === other) + ' ' + (one === upper) + ' ' + (new Account() === new Account()));
    output: true false false
  set-text-no-iterable:
    assumed: a set of text is no Iterable<Id>
    apex: |
      Object names = new Set<String>{'a'};
      System.debug((names instanceof Iterable<Id>) + ' ' + (names instanceof Iterable<String>));
    output: false true
  running-test-call-test:
    documented: only a running test may call a test class
    source: Apex Developer Guide, "Common Test Utility Classes for Test Data Creation"
    only_in_sfsim: it takes more than one transaction
    apex: |
      Factory.make();
      -- next
      new Factory();
    output: |
      ! System.TypeException: Cannot call test methods in non-test context
      ! System.TypeException: Cannot call test methods in non-test context
  job-entry-method-takes:
    assumed: a job's entry is the method that takes its context, not a subclass's method of the same name
    only_in_sfsim: it takes more than one transaction
    apex: |
      Database.executeBatch(new Step());
      -- advance 1m
    output: Link:[]
  batch-fails-scope-not:
    assumed: a batch fails when its scope is not of the object that execute names
    only_in_sfsim: it takes more than one transaction
    apex: |
      Database.executeBatch(new Typed());
      -- advance 1m
    output: '! System.TypeException: Invalid conversion from runtime type List<User> to List<Account>'
  final-local-variable-takes:
    assumed: a final local variable takes one value, and a second fails when it runs
    apex: |
      void f() { for (Integer i = 0; i < 2; i++) { final Integer once; once = i; System.debug(once); } }
      f();
      final Integer n = 1;
      n = 2;
    output: |
      0
      1
      ! System.FinalException: Final variable has already been initialized
  children-were-not-queried:
    assumed: children that were not queried read as none, with or without a subquery beside them
    needs_empty: [Account]
    apex: |
      insert new Account(Name = 'a');
      System.debug([SELECT (SELECT Id FROM Contacts) FROM Account].Opportunities.isEmpty());
      System.debug([SELECT Id FROM Account].Opportunities.isEmpty());
    output: |
      true
      true
  object-collection-holds-twice:
    documented: an object that a collection holds twice is shown once
    source: Apex Reference Guide, "List Class"
    only_in_sfsim: it needs the class Chain
    apex: |
      Chain.Link link = new Chain.Link();
      System.debug(new List<Object>{link, 'a', 'a', link});
    output: (Link:[], a, a, (already output))
  instanceof-must-able-go:
    documented: instanceof must be able to go both ways, and a local variable hides a class of its name
    source: Apex Developer Guide, "Using the instanceof Keyword"
    only_in_sfsim: it does not compile, and a block that does not compile gives no answer
    apex: |
      Account account = new Account();
      Boolean b = account instanceof SObject;
      b = account instanceof Contact;
      String json = JSON.serialize(account);
      JSON.serialize(account);
    output: |
      ! compile: Operation instanceof is always true since an instance of Account is always an instance of SObject
      ! compile: Operation instanceof is always false since an instance of Account is never an instance of Contact
      ! compile: Method does not exist or incorrect signature: void serialize(Account) from the type String
  statements-platform-not-compile:
    assumed: statements that the platform does not compile
    only_in_sfsim: it does not compile, and a block that does not compile gives no answer
    apex: |
      try {} catch (Exception e) {} catch (DmlException e) {}
      Date end;
      String s = 'a';
      s++;
      Boolean b = s === 'a';
      b = new Account() == new Contact();
      new Account(Name = 'a', name = 'b');
      new Account().Name;
      switch on LoggingLevel.INFO { when LoggingLevel.INFO {} }
      Integer f(Integer n) { switch on n { when 1 { return 1; } } }
      Integer g() { if (true) { return 1; } else { return 2; } return 3; }
    output: |
      ! compile: Exception type already caught: System.DmlException
      ! compile: Identifier name is reserved: end
      ! compile: The operator ++ does not take String
      ! compile: Exact equality operator only allowed for reference types: String
      ! compile: Comparison arguments must be compatible types: Account, Contact
      ! compile: Duplicate field initialization: Name
      ! compile: Expression cannot be a statement.
      ! compile: Enum value used in 'when expression' should be unqualified
      ! compile: Missing return statement required return type: Integer
      ! compile: Unreachable statement
