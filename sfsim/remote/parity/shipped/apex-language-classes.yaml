files:
  Base.cls: |
    public virtual class Base {
        public static String log = '';
        public static final Integer LIMIT_OF = 3;
        public static Base first = new Child();
        String name = note('base field');
        public Integer guarded { get; private set; }
        public Base() { note('base constructor'); }
        public static String note(String step) { log += step + ';'; return step; }
        public virtual String who() { return 'base'; }
        public String intro() { return who() + ' ' + secret(); }
        private String secret() { return 'kept'; }
    }
  Child.cls: |
    public class Child extends Base {
        public static Integer setUps = 0;
        static { setUps++; note('static'); }
        String own = note('child field');
        { note('child block'); }
        public Child() { this(1); note('child()'); }
        public Child(Integer n) { super(); note('child(n)'); }
        public override String who() { return 'child of ' + super.who(); }
        private String secret() { return 'replaced'; }
    }
  Shapes.cls: |
    public class Shapes {
        public interface Sized { Integer size(); }
        public interface Named extends Sized { String name(); }
        public abstract class Shape implements Named {
            public String name() { return 'shape ' + size(); }
        }
        public class Square extends Shape {
            public Integer size() { return SIDE * SIDE; }
        }
        public enum Colour { Red, GREEN }
        static final Integer SIDE = 3;
        public static Integer reads = 0;
        public static List<Integer> lazy { get { reads++; if (lazy == null) lazy = new List<Integer>(); return lazy; } set; }
        public Integer doubled { get; set { doubled = value * 2; } }
        public static String pick(Object o) { return 'Object'; }
        public static String pick(Long o) { return 'Long'; }
        public static String pick(Decimal o) { return 'Decimal'; }
        public static String pick(SObject o) { return 'SObject'; }
        public static String pick(List<SObject> o) { return 'List'; }
        public static String pick(Sized o) { return 'Sized'; }
        public static String pick(Shape o) { return 'Shape'; }
        public class Key {
            public String text;
            public Key(String text) { this.text = text; }
            public Boolean equals(Object other) { return other instanceof Key && ((Key) other).text == text; }
            public Integer hashCode() { return text.toLowerCase().hashCode(); }
        }
        public class Countdown implements Iterable<Integer>, Iterator<Integer> {
            Integer left = 2;
            public Iterator<Integer> iterator() { return this; }
            public Boolean hasNext() { return left > 0; }
            public Integer next() { return left--; }
        }
        static String wanted = 'Acme';
        public class Finder {
            public Integer count() { return Database.query('SELECT Id FROM Account WHERE Name = :wanted').size(); }
        }
    }
  Failing.cls: |
    public class Failing {
        public virtual class OwnException extends Exception {}
        public class CodedException extends OwnException {
            public Integer code;
            public CodedException(Integer code) { this('code ' + code); this.code = code; }
        }
        public static void start() {
            new Failing().deeper();
        }
        void deeper() {
            throw new CodedException(7);
        }
    }

probes:
  all-fields-set-before:
    assumed: all fields are set before any constructor runs, unlike in Java
    only_in_sfsim: it needs the class Base
    apex: |
      Base.log = '';
      new Child();
      System.debug(Base.log);
    output: base field;child field;child block;base constructor;child(n);child();
  statics-set-up-once:
    documented: statics are set up once, and last one transaction
    source: Apex Developer Guide, "Static and Instance Methods, Variables, and Initialization Code"
    only_in_sfsim: it takes more than one transaction
    apex: |
      System.debug(Child.setUps++);
      System.debug(Child.setUps);
      -- next
      System.debug(Child.setUps);
    output: |
      1
      2
      1
  override-reached-through-parent:
    documented: an override is reached through its parent, and a private method is not overridden
    source: Apex Developer Guide, "Extending a Class"
    only_in_sfsim: it needs the class Base
    apex: |
      Base b = new Child();
      System.debug(b.intro());
    output: child of base kept
  interfaces-extend-each-other:
    documented: interfaces extend each other, and an abstract class may leave their methods open
    source: Apex Developer Guide, "Extending a Class"
    only_in_sfsim: it needs the class Shapes
    apex: |
      Shapes.Named named = new Shapes.Square();
      System.debug(named.name() + ' ' + (named instanceof Shapes.Shape));
      for (Integer n : new Shapes.Countdown()) System.debug(n);
    output: |
      shape 9 true
      2
      1
  nearest-overload-chosen-declared:
    assumed: the nearest overload is chosen, by the declared type
    only_in_sfsim: it needs the class Shapes
    apex: |
      Shapes.Sized sized = new Shapes.Square();
      System.debug(Shapes.pick(1) + Shapes.pick(1.5) + Shapes.pick('a') + Shapes.pick(new Account()));
      System.debug(Shapes.pick([SELECT Id FROM Account]) + Shapes.pick(sized) + Shapes.pick(new Shapes.Square()));
    output: |
      LongDecimalObjectSObject
      ListSizedShape
  accessors-run-code-see:
    documented: accessors run code, and see the stored value
    source: Apex Developer Guide, "Apex Properties"
    only_in_sfsim: it needs the class Shapes
    apex: |
      Shapes.lazy.add(1);
      System.debug(Shapes.lazy + ' ' + Shapes.reads);
      Shapes s = new Shapes();
      s.doubled = 2;
      s.doubled += 1;
      System.debug(s.doubled);
    output: |
      (1) 2
      10
  collections-equal-equal-use:
    documented: collections and == use equals and hashCode
    source: Apex Developer Guide, "Using Custom Types in Map Keys and Sets"
    only_in_sfsim: it needs the class Shapes
    apex: |
      Map<Shapes.Key, Integer> m = new Map<Shapes.Key, Integer>{new Shapes.Key('a') => 1};
      System.debug(m.get(new Shapes.Key('A')));
      System.debug(new Shapes.Key('a') == new Shapes.Key('a'));
      System.debug(new Shapes.Key('a') === new Shapes.Key('a'));
      System.debug(new Shapes.Square() == new Shapes.Square());
      System.debug(new Shapes.Key('a'));
    output: |
      1
      true
      false
      false
      Key:[text=a]
  enums:
    documented: enums
    source: Apex Reference Guide, "Enum Methods"
    only_in_sfsim: it needs the class Shapes
    apex: |
      System.debug(Shapes.Colour.values());
      System.debug(SHAPES.colour.RED.name() + Shapes.Colour.valueOf('green').ordinal());
    output: |
      (Red, GREEN)
      Red1
  dynamic-soql-binds-what:
    documented: dynamic SOQL binds what is in scope
    source: Apex Developer Guide, "Dynamic SOQL"
    only_in_sfsim: it needs the class Shapes
    apex: |
      insert new Account(Name = 'Acme');
      System.debug(new Shapes.Finder().count());
    output: 1
  exception-knows-where-made:
    assumed: an exception knows where it was made
    only_in_sfsim: it needs the class Failing
    apex: |
      try {
          Failing.start();
      } catch (DmlException e) {
          System.debug('wrong');
      } catch (Failing.OwnException e) {
          System.debug(e.getTypeName() + ' ' + e.getMessage() + ' ' + e.getLineNumber());
          System.debug(e.getStackTraceString());
          throw new Failing.OwnException('wrapped', e);
      }
    output: |
      Failing.CodedException code 7 11
      Class.Failing.deeper: line 11, column 1
      Class.Failing.start: line 8, column 1
      AnonymousBlock: line 2, column 1
      ! Failing.OwnException: wrapped
  what-not-assigned-reached:
    assumed: what may not be assigned or reached
    only_in_sfsim: it does not compile, and a block that does not compile gives no answer
    apex: |
      Base.LIMIT_OF = 4;
      new Base().guarded = 1;
      new Base().secret();
      Object o = new Shapes.Shape();
    output: |
      ! compile: Final members can only be assigned in their declaration, init blocks, or a constructor: LIMIT_OF
      ! compile: Variable is not visible: Base.guarded
      ! compile: Method is not visible: String secret() in Base
      ! compile: Type cannot be constructed: Shapes.Shape
  common-slips-statements:
    assumed: common slips in statements
    only_in_sfsim: it does not compile, and a block that does not compile gives no answer
    apex: |
      Integer i = 'a';
      Integer i;
      'a'.left('b');
      switch on i { when 1 {} when 1 {} }
      new Account()?.Name = 'x';
      return;
      i++;
    output: |
      ! compile: Illegal assignment from String to Integer
      ! compile: Duplicate variable: i
      ! compile: Method does not exist or incorrect signature: void left(String) from the type String
      ! compile: 1 occurs as more than one when branch for this switch statement
      ! compile: Expression cannot be assigned
      ! compile: Unreachable statement
  common-slips-classes:
    assumed: common slips in classes
    only_in_sfsim: it does not compile, and a block that does not compile gives no answer
    apex: |
      class Oops extends Exception {}
      class Quiet extends Base { public String who() { return ''; } }
      class Half implements Shapes.Sized {}
      Integer silent() {}
    output: |
      ! compile: Classes extending Exception must have a name ending in Exception: Oops
      ! compile: Method must use the override keyword: String who()
      ! compile: Class Half must implement the method: Integer size() of Shapes.Sized
      ! compile: Missing return statement required return type: Integer
  null-record-object-field:
    assumed: a null record in an object's field reads as having null fields
    only_in_sfsim: it ends in an error beside a class or method of its own, so its lines are lost
    apex: |
      class Holder { public Account record; }
      Holder holder = new Holder();
      System.debug(holder.record.Name);
      Account record = holder.record;
      System.debug(record.Name);
    output: |
      null
      ! System.NullPointerException: Attempt to de-reference a null object
  list-sobjects-checked-assigned:
    assumed: a list of sObjects is checked when it is assigned to a narrower one, but not when it is passed
    only_in_sfsim: it ends in an error beside a class or method of its own, so its lines are lost
    apex: |
      Integer count(List<Contact> contacts) { return contacts.size(); }
      List<SObject> records = new List<Account>{new Account()};
      System.debug(count(records));
      try { records[0] = new Contact(); } catch (TypeException e) { System.debug(e.getMessage()); }
      List<Contact> contacts = records;
    output: |
      1
      Collection store exception adding Contact to List<Account>
      ! System.TypeException: Invalid conversion from runtime type List<Account> to List<Contact>
  odd-things-public-projects:
    assumed: odd things that public projects compile
    only_in_sfsim: it logs inside a class
    apex: |
      interface Checker { void check(List<SObject> records); }
      class AccountChecker implements Checker { public void check(List<Account> records) { System.debug('a' + + 'b'); } }
      ((Checker) new AccountChecker()).check(new List<Account>());
      System.debug((Object) 1 instanceof Database.Batchable);
      if (false) System.debug(System.Label.npsp.Saved);
    output: |
      ab
      false
  salesforce-own-packages-write:
    reported: Salesforce's own packages write to a usage log, which changes nothing in the org
    source: github.com/SalesforceFoundation/NPSP, SfdoInstrumentationService.cls
    only_in_sfsim: it uses SfdoLogUtils, which parity does not send
    apex: |
      SfdoLogUtils.log('Gifts', 'Batch', 'Save', new Map<String, Object>(), 3);
      System.debug(Limits.getDmlStatements());
    output: 0
  plus-before-a-record:
    reported: a plus sign may stand before a record
    source: github.com/WesleiOliveira/salesforce-hospcom, FileStorage.cls
    apex: |
      Account given = new Account(Name = 'a');
      Account same = + given;
      System.debug(same === given);
    output: 'true'
  user-division:
    documented: every org's users have the text field Division
    source: Salesforce Field Reference Guide, User
    apex: |
      System.debug(new User(Division = 'North').Division + User.Division.getDescribe().getLength());
    output: North80
