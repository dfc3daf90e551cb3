files:
  cachePartitions/Shared.cachePartition-meta.xml: |
    <PlatformCachePartition>
        <isDefaultPartition>true</isDefaultPartition>
        <platformCachePartitionTypes><allocatedCapacity>1</allocatedCapacity><cacheType>Organization</cacheType></platformCachePartitionTypes>
    </PlatformCachePartition>
  cachePartitions/Empty.cachePartition-meta.xml: '<PlatformCachePartition><isDefaultPartition>false</isDefaultPartition></PlatformCachePartition>'
  Loader.cls: |
    public class Loader implements Cache.CacheBuilder {
        public Object doLoad(String key) {
            System.debug('loading');
            return key.toUpperCase();
        }
    }

probes:
  value-outlives-transaction-not:
    documented: a value outlives its transaction, but not its time
    source: Apex Reference Guide, "Org Class"
    only_in_sfsim: it takes more than one transaction
    apex: |
      Cache.Org.put('ids', new List<Integer>{1}, 300);
      -- next
      System.debug(Cache.Org.get('local.Shared.ids') + ' ' + Cache.Org.getPartition('local.Shared').getKeys());
      -- advance 6m
      System.debug(Cache.Org.contains('ids'));
    output: |
      (1) {ids}
      false
  transaction-fails-leaves-cache:
    documented: a transaction that fails leaves the cache as it was
    source: Apex Developer Guide, "Platform Cache Internals"
    only_in_sfsim: it takes more than one transaction
    apex: |
      Cache.Org.put('a', 1);
      -- next
      System.debug(Cache.Org.remove('a') + ' ' + Cache.Org.get('a'));
      Assert.fail();
      -- next
      System.debug(Cache.Org.get('a'));
    output: |
      true null
      ! System.AssertException: Assertion Failed
      1
  builder-runs-miss:
    documented: a builder runs only on a miss
    source: Apex Developer Guide, "Safely Cache Values with the CacheBuilder Interface"
    only_in_sfsim: it uses Cache, which parity does not send
    apex: |
      System.debug(Cache.Org.get(Loader.class, 'a'));
      System.debug(Cache.Org.get(Loader.class, 'a'));
    output: |
      loading
      A
      A
  partition-without-capacity-keeps:
    assumed: a partition without capacity keeps nothing
    only_in_sfsim: it uses Cache, which parity does not send
    apex: |
      Cache.Org.put('local.Empty.a', 1);
      System.debug(Cache.Org.get('local.Empty.a'));
    output: 'null'
  partition-must-exist-key:
    documented: a partition must exist, and a key is alphanumeric
    source: Apex Reference Guide, "Partition Class" and "Org Class"
    only_in_sfsim: it uses Cache, which parity does not send
    apex: |
      try { Cache.Org.getPartition('local.Absent'); } catch (Cache.Org.OrgCacheException e) { System.debug('absent'); }
      Cache.Org.put('a b', 1);
    output: |
      absent
      ! cache.InvalidParamException: ...
