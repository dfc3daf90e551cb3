files:
  cachePartitions/Shared.cachePartition-meta.xml: |
    <PlatformCachePartition><isDefaultPartition>true</isDefaultPartition>
    <platformCachePartitionTypes><allocatedCapacity>5</allocatedCapacity><cacheType>Organization</cacheType></platformCachePartitionTypes>
    <platformCachePartitionTypes><allocatedCapacity>5</allocatedCapacity><cacheType>Session</cacheType></platformCachePartitionTypes>
    </PlatformCachePartition>
  Loader.cls: |
    public class Loader implements Cache.CacheBuilder {
        public static Integer loads = 0;
        public Object doLoad(String key) { return key + ++loads; }
    }

probes:
  org:
    documented: values are put, counted, built and removed in the org cache
    source: Apex Reference Guide, "Org Class"
    only_in_sfsim: it uses Cache, which parity does not send
    apex: |
      Cache.Org.put('a', 1); Cache.Org.put('b', 2, 300); Cache.Org.put('c', 3, Cache.Visibility.ALL); Cache.Org.put('d', 4, 300, Cache.Visibility.NAMESPACE, false);
      System.debug(new List<Object>{Cache.Org.get('a'), Cache.Org.get('b'), Cache.Org.get('c'), Cache.Org.get('d'), Cache.Org.getNumKeys(), Cache.Org.getKeys().size(), Cache.Org.getName()});
      System.debug(new List<Object>{Cache.Org.contains('a'), Cache.Org.remove('a'), Cache.Org.contains('a'), Cache.Org.getCapacity() < 1});
      System.debug(new List<Object>{Cache.Org.get(Loader.class, 'k'), Cache.Org.get(Loader.class, 'k'), Cache.Org.remove(Loader.class, 'k'), Cache.Org.get(Loader.class, 'k')});
    output: |
      (1, 2, 3, 4, 4, 4, local.Shared)
      (true, true, false, true)
      (k1, k1, true, k2)
  session:
    documented: values are put, counted, built and removed in the session cache
    source: Apex Reference Guide, "Session Class"
    only_in_sfsim: it runs inside an Apex test
    apex: |
      -- test
      Cache.Session.put('a', 1); Cache.Session.put('b', 2, 300); Cache.Session.put('c', 3, Cache.Visibility.ALL); Cache.Session.put('d', 4, 300, Cache.Visibility.NAMESPACE, false);
      System.debug(new List<Object>{Cache.Session.get('a'), Cache.Session.get('b'), Cache.Session.get('c'), Cache.Session.get('d'), Cache.Session.getNumKeys(), Cache.Session.getKeys().size(), Cache.Session.getName()});
      System.debug(new List<Object>{Cache.Session.contains('a'), Cache.Session.remove('a'), Cache.Session.contains('a'), Cache.Session.getCapacity() < 1, Cache.Session.isAvailable()});
      System.debug(new List<Object>{Cache.Session.get(Loader.class, 'k'), Cache.Session.get(Loader.class, 'k'), Cache.Session.remove(Loader.class, 'k'), Cache.Session.get(Loader.class, 'k')});
    output: |
      (1, 2, 3, 4, 4, 4, local.Shared)
      (true, true, false, true, true)
      (k1, k1, true, k2)
  partition:
    documented: values are put, counted, built and removed in the partition
    source: Apex Reference Guide, "Partition Class"
    only_in_sfsim: it runs inside an Apex test
    apex: |
      -- test
      Cache.Partition it = Cache.Session.getPartition('local.Shared');
      it.put('a', 1); it.put('b', 2, 300); it.put('c', 3, Cache.Visibility.ALL); it.put('d', 4, 300, Cache.Visibility.NAMESPACE, false);
      System.debug(new List<Object>{it.get('a'), it.get('b'), it.get('c'), it.get('d'), it.getNumKeys(), it.getKeys().size(), it.getName()});
      System.debug(new List<Object>{it.contains('a'), it.remove('a'), it.contains('a'), it.getCapacity() < 1, it.isAvailable()});
      System.debug(new List<Object>{it.get(Loader.class, 'k'), it.get(Loader.class, 'k'), it.remove(Loader.class, 'k'), it.get(Loader.class, 'k')});
    output: |
      (1, 2, 3, 4, 4, 4, local.Shared)
      (true, true, false, true, true)
      (k1, k1, true, k2)
  longest-times:
    documented: a value may be kept for 48 hours in the org cache, and 8 in a session's
    source: Apex Developer Guide, "Platform Cache Limits"
    only_in_sfsim: it uses Cache, which parity does not send
    apex: System.debug(new List<Object>{Cache.Org.MAX_TTL_SECS, Cache.Session.MAX_TTL_SECS});
    output: (172800, 28800)
  org-cache-available:
    assumed: the org cache is always available
    only_in_sfsim: it uses Cache, which parity does not send
    apex: System.debug(Cache.Org.isAvailable());
    output: true
