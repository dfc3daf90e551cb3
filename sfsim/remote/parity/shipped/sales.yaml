setup: |
  Account acme = new Account(Name = 'Parity probe');
  Product2 seat = new Product2(Name = 'Parity probe', IsActive = true);
  insert new List<SObject>{acme, seat};
  Id standard = [SELECT Id FROM Pricebook2 WHERE IsStandard = true].Id;
  PricebookEntry entry = new PricebookEntry(Pricebook2Id = standard, Product2Id = seat.Id, UnitPrice = 10, IsActive = true);
  Opportunity deal = new Opportunity(Name = 'Parity probe', StageName = 'Prospecting', CloseDate = Date.today(), Pricebook2Id = standard);
  insert new List<SObject>{entry, deal};
  OpportunityLineItem line = new OpportunityLineItem(OpportunityId = deal.Id, PricebookEntryId = entry.Id, Quantity = 2, UnitPrice = 10);

probes:
  line-discount:
    assumed: a line's total is its quantity times its price, less the discount
    apex: |
      line.Discount = 25;
      insert line;
      deal = [SELECT Amount, TotalOpportunityQuantity FROM Opportunity WHERE Id = :deal.Id];
      System.debug(deal.Amount.intValue() + ' ' + deal.TotalOpportunityQuantity.intValue());
    expect: '15 2'
  line-quantity:
    assumed: a new quantity alone keeps the total
    apex: |
      insert line;
      update new OpportunityLineItem(Id = line.Id, Quantity = 4);
      System.debug([SELECT UnitPrice FROM OpportunityLineItem WHERE Id = :line.Id].UnitPrice.intValue());
    expect: '5'
  line-cascade:
    assumed: a delete may cascade to 2,000 opportunity products at most
    apex: |
      List<OpportunityLineItem> lines = new List<OpportunityLineItem>();
      while (lines.size() < 2001) lines.add(line.clone());
      insert lines;
      delete deal;
    expect: '! System.DmlException: ...DELETE_OPERATION_TOO_LARGE, ...'
  empty-order:
    assumed: an order needs a product to be activated
    apex: |
      Order sale = new Order(AccountId = acme.Id, EffectiveDate = Date.today(), Status = 'Draft');
      insert sale;
      update new Order(Id = sale.Id, Status = 'Activated');
    expect: '! System.DmlException: ...FAILED_ACTIVATION, ...'
  contract-activation:
    assumed: other fields may change with the status, and the end date is the last day of the term
    apex: |
      Contract agreed = new Contract(AccountId = acme.Id, StartDate = Date.newInstance(2030, 1, 1), ContractTerm = 6);
      insert agreed;
      update new Contract(Id = agreed.Id, Status = 'Activated', ContractTerm = 12);
      System.debug(String.valueOf([SELECT EndDate FROM Contract WHERE Id = :agreed.Id].EndDate));
    expect: '2030-12-31'
  merge-rows:
    assumed: a merge counts the winner and the losers as rows, and gives one result
    apex: |
      List<Account> twins = new List<Account>{new Account(Name = 'Parity twin'), new Account(Name = 'Parity other')};
      insert twins;
      Integer before = Limits.getDmlRows();
      System.debug(Database.merge(acme, twins).size() + ' ' + (Limits.getDmlRows() - before));
    expect: '1 3'
  conversion-rows:
    assumed: a conversion counts one row, and names the opportunity after the company
    apex: |
      Lead prospect = new Lead(LastName = 'Probe', Company = 'Parity lead');
      insert prospect;
      Database.LeadConvert request = new Database.LeadConvert();
      request.setLeadId(prospect.Id);
      request.setConvertedStatus([SELECT ApiName FROM LeadStatus WHERE IsConverted = true LIMIT 1].ApiName);
      Integer before = Limits.getDmlRows();
      Id made = Database.convertLead(request).getOpportunityId();
      System.debug((Limits.getDmlRows() - before) + ' ' + [SELECT Name FROM Opportunity WHERE Id = :made].Name);
    expect: '1 Parity lead'
