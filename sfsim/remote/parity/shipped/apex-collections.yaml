files:
  Rank.cls: |
    public class Rank implements Comparable {
        public Integer n;
        public Rank(Integer n) { this.n = n; }
        public Integer compareTo(Object other) { return n - ((Rank) other).n; }
        public Boolean equals(Object other) { return other instanceof Rank && n == ((Rank) other).n; }
        public Integer hashCode() { return n; }
        public class Longest implements Comparator<String> {
            public Integer compare(String a, String b) { return b.length() - a.length(); }
        }
        public class Plain {}
    }

probes:
  list-adds-inserts-sets:
    documented: a list adds, inserts, sets, removes and finds
    source: Apex Reference Guide, "List Class"
    apex: |
      List<String> items = new List<String>();
      items.add('a'); items.add(0, 'b'); items.addAll(new Set<String>{'c'}); items.set(1, 'A');
      System.debug(items.remove(0) + ' ' + items + ' ' + items.indexOf('c') + ' ' + items.contains('a'));
      System.debug(new Integer[2]);
      items.add(2, 'z');
    output: |
      b (A, c) 1 false
      (null, null)
      ! System.ListException: List index out of bounds: 2
  list-cannot-grow-while:
    documented: a list cannot grow while a loop walks it
    source: Apex Developer Guide, "Iterating Collections"
    apex: |
      List<Integer> numbers = new List<Integer>{1};
      for (Integer n : numbers) numbers.add(n);
    output: '! System.FinalException: Cannot modify a collection while it is being iterated.'
  list-keeps-element-type:
    assumed: a list keeps its element type when it is held as a wider one
    apex: |
      List<SObject> records = new List<Account>();
      records.add(new Contact());
    output: '! System.TypeException: Collection store exception adding Contact to List<Account>'
  sorting-puts-nulls-first:
    documented: sorting puts nulls first, and uses Comparable and Comparator
    source: Apex Developer Guide, "List Sorting"
    only_in_sfsim: it needs the class Rank
    apex: |
      List<Integer> numbers = new List<Integer>{3, null, 1};
      numbers.sort();
      List<Rank> ranks = new List<Rank>{new Rank(2), new Rank(1)};
      ranks.sort();
      List<String> words = new List<String>{'a', 'ccc', 'bb'};
      words.sort(new Rank.Longest());
      System.debug(numbers + ' ' + ranks[0].n + ' ' + words);
      new List<Rank.Plain>{new Rank.Plain(), new Rank.Plain()}.sort();
    output: |
      (null, 1, 3) 1 (ccc, bb, a)
      ! System.ListException: One or more of the items in this list is not Comparable
  sobjects-sort-name-then:
    documented: sObjects sort by Name, then by their other fields, with empty ones first
    source: Apex Developer Guide, "Sorting Lists of sObjects"
    apex: |
      List<Account> accounts = new List<Account>{
          new Account(Name = 'B'), new Account(Name = 'A', Site = 'x'), new Account(Name = 'A')};
      accounts.sort();
      System.debug(accounts);
    output: (Account:{Name=A}, Account:{Name=A, Site=x}, Account:{Name=B})
  set-methods-say-whether:
    documented: set methods say whether they changed it, and honour equals and hashCode
    source: Apex Reference Guide, "Set Class"
    only_in_sfsim: it needs the class Rank
    apex: |
      Set<Integer> numbers = new Set<Integer>(new List<Integer>{1, 2, 3, 3});
      System.debug(numbers.add(1) + ' ' + numbers.retainAll(new List<Integer>{1, 2}) + ' ' + numbers.remove(9));
      System.debug(numbers.removeAll(numbers) + ' ' + numbers.isEmpty());
      System.debug(new Set<Rank>{new Rank(1)}.contains(new Rank(1)));
    output: |
      false true false
      true true
      true
  set-ids-made-text:
    assumed: a set of Ids made from text holds their long forms
    apex: System.debug(new Set<Id>(new List<String>{'001000000000001'}));
    output: '{001000000000001AAA}'
  map-keys-mind-case:
    documented: map keys mind their case, and put gives the value before
    source: Apex Reference Guide, "Map Class"; Apex Developer Guide, "Maps"
    apex: |
      Map<String, Integer> counts = new Map<String, Integer>{'a' => 1};
      System.debug(counts.put('a', 2) + ' ' + counts.put('A', 3) + ' ' + counts.values());
    output: 1 null (2, 3)
  keyset-backed-map:
    documented: keySet is backed by its map
    source: Apex Reference Guide, "Map Class"
    apex: |
      Map<String, Integer> counts = new Map<String, Integer>{'a' => 1, 'b' => 2};
      Set<String> keys = counts.keySet();
      counts.put('c', 3);
      keys.remove('a');
      System.debug(keys + ' ' + counts + ' ' + (keys == new Set<String>{'b', 'c'}));
      keys.clone().add('x');
      keys.add('x');
    output: |
      {b, c} {b=2, c=3} true
      ! System.FinalException: Collection is read-only
  map-records-needs-ids:
    assumed: a map from records needs their Ids
    apex: |
      Account saved = new Account(Name = 'A');
      insert saved;
      System.debug(new Map<Id, Account>(new List<Account>{saved}).get(saved.Id).Name);
      System.debug(new Map<Id, Account>(new List<Account>{saved, new Account()}));
    output: |
      A
      ! System.ListException: Row with null Id at index: 1
  putall-takes-records-without:
    assumed: putAll takes records without Ids, and the last of each Id stays
    apex: |
      Map<Id, Account> accounts = new Map<Id, Account>();
      accounts.putAll(new List<Account>{new Account(Name = 'A'), new Account(Name = 'B')});
      System.debug(accounts);
    output: '{null=Account:{Name=B}}'
  clone-shares-records-deepclone:
    documented: clone shares the records, and deepClone does not
    source: Apex Reference Guide, "List Class"
    apex: |
      List<Account> accounts = new List<Account>{new Account(Id = '001000000000001', Name = 'A')};
      List<Account> shallow = accounts.clone(), deep = accounts.deepClone();
      accounts[0].Name = 'B';
      System.debug(shallow[0].Name + ' ' + deep[0].Name + ' ' + deep[0].Id);
    output: B A null
  iterator-ends-exception:
    documented: an iterator ends with an exception
    source: Apex Developer Guide, "Custom Iterators"
    apex: |
      Iterator<Integer> walker = new Set<Integer>{7}.iterator();
      System.debug(walker.next() + ' ' + walker.hasNext());
      walker.next();
    output: |
      7 false
      ! System.NoSuchElementException: Iterator has no more elements...
  map-no-longer-finds:
    documented: a map no longer finds a record that has changed since it became a key, but still holds it
    source: Apex Developer Guide, "sObject Map Considerations"
    apex: |
      Account key = new Account(Name = 'a');
      Map<Account,Integer> counts = new Map<Account,Integer>{key => 1};
      key.Name = 'b';
      System.debug(counts.get(key) + ' ' + counts);
    output: null {Account:{Name=b}=1}
  location-key-coordinates:
    assumed: a location is a key by its coordinates
    apex: |
      Set<System.Location> places = new Set<System.Location>{System.Location.newInstance(1, 2)};
      places.add(System.Location.newInstance(1, 2));
      Set<Object> lists = new Set<Object>{new List<System.Location>(places), new Map<Integer,Object>{1 => System.Location.newInstance(1, 2)}};
      for (System.Location place : places) { System.debug(places.size() + ' ' + place.getLongitude() + ' ' + lists.size()); }
    output: 1 2.0 2
  set-equals-map-keys:
    documented: a set equals a map's keys if it has the same elements
    source: Apex Reference Guide, "Set Class"
    apex: |
      Map<Account,Integer> counts = new Map<Account,Integer>{new Account(Name = 'a') => 1};
      Set<Account> same = new Set<Account>{new Account(Name = 'a')};
      System.debug((same == counts.keySet()) + ' ' + (counts.keySet() == same) + ' ' + same.equals(counts.keySet()));
      System.debug((new Set<Account>() == counts.keySet()) + ' ' + (same != counts.keySet()));
      System.debug(new Set<Object>{1} == new Map<Object,Integer>{1 => 1}.keySet());
    output: |
      true true true
      false false
      true
  set-not-find-element:
    documented: a set does not find an element that has changed, whatever the change
    source: Apex Developer Guide, "Sets of Objects"
    apex: |
      Account key = new Account(Name = 'a');
      Set<Account> records = new Set<Account>{key};
      Set<SObject> generic = new Set<SObject>{key};
      List<Integer> numbers = new List<Integer>();
      Set<List<Integer>> lists = new Set<List<Integer>>{numbers};
      Integer found = 0;
      for (Integer n = 0; n < 200; n++) {
          key.Name = 'n' + n;
          numbers.add(n);
          if (records.contains(key) || generic.contains(key) || lists.contains(numbers)) { found++; }
      }
      key.Name = 'a';
      System.debug(found + ' ' + records.contains(key));
    output: 0 true
