files:
  Shop.cls: |
    public class Shop {
        public static Boolean logs = false;
    }
  objects/Opportunity/fields/Lines__c.field-meta.xml: |
    <CustomField xmlns="http://soap.sforce.com/2006/04/metadata"><fullName>Lines__c</fullName><label>Lines</label><type>Summary</type>
    <summaryForeignKey>OpportunityLineItem.OpportunityId</summaryForeignKey><summaryOperation>count</summaryOperation></CustomField>
  objects/Account/fields/Pipeline__c.field-meta.xml: |
    <CustomField xmlns="http://soap.sforce.com/2006/04/metadata"><fullName>Pipeline__c</fullName><label>Pipeline</label><type>Summary</type>
    <summarizedField>Opportunity.Amount</summarizedField><summaryForeignKey>Opportunity.AccountId</summaryForeignKey><summaryOperation>sum</summaryOperation></CustomField>
  OnDeal.trigger: |
    trigger OnDeal on Opportunity (after update) {
        if (Shop.logs) System.debug('deal ' + Trigger.new[0].Amount + ' ' + Trigger.new[0].Lines__c);
        if (Trigger.new[0].Amount < 0) Trigger.new[0].addError('negative');
    }
  OnLine.trigger: |
    trigger OnLine on OpportunityLineItem (before insert, after insert) {
        OpportunityLineItem line = Trigger.new[0];
        if (Shop.logs) System.debug(line.Name + ' ' + line.ProductCode + ' ' + line.ListPrice + ' ' + (line.Product2Id != null));
        if (Trigger.isAfter && line.Description == 'halve') update new OpportunityLineItem(Id = line.Id, Discount = 50);
    }
setup: |
  Id standard() { return [SELECT Id FROM Pricebook2 WHERE IsStandard = true].Id; }
  PricebookEntry entry(String name, Decimal price) {
      Product2 product = new Product2(Name = name, ProductCode = name.toUpperCase());
      insert product;
      PricebookEntry entry = new PricebookEntry(Pricebook2Id = standard(), Product2Id = product.Id, UnitPrice = price, IsActive = true);
      insert entry;
      return entry;
  }
  Id book() { Pricebook2 book = new Pricebook2(Name = 'Own', IsActive = true); insert book; return book.Id; }
  Opportunity deal() {
      Account account = new Account(Name = 'Acme');
      insert account;
      Opportunity deal = new Opportunity(Name = 'Deal', StageName = 'Prospecting', CloseDate = Date.today(), Amount = 999, AccountId = account.Id);
      insert deal;
      return deal;
  }
  OpportunityLineItem line(Opportunity deal, PricebookEntry entry, Decimal quantity, Decimal price) {
      return new OpportunityLineItem(OpportunityId = deal.Id, PricebookEntryId = entry.Id, Quantity = quantity, UnitPrice = price);
  }
  void totals() {
      Opportunity deal = [SELECT Amount, ExpectedRevenue, TotalOpportunityQuantity, HasOpportunityLineItem FROM Opportunity];
      System.debug(deal.Amount + ' ' + deal.ExpectedRevenue + ' ' + deal.TotalOpportunityQuantity + ' ' + deal.HasOpportunityLineItem);
  }
  void prices() {
      OpportunityLineItem line = [SELECT Quantity, UnitPrice, TotalPrice FROM OpportunityLineItem];
      System.debug(line.Quantity + ' x ' + line.UnitPrice + ' = ' + line.TotalPrice);
  }
  void refuse(SObject record) {
      Database.SaveResult result = record.Id == null ? Database.insert(record, false) : Database.update(record, false);
      System.debug(result.isSuccess() ? 'saved' : result.getErrors()[0].getStatusCode() + ', ' + result.getErrors()[0].getMessage());
  }
  void keep(Id recordId) {
      Database.DeleteResult result = Database.delete(recordId, false);
      System.debug(result.isSuccess() ? 'deleted' : '' + result.getErrors()[0].getStatusCode());
  }

probes:
  line-named-after-before:
    assumed: a line is named after its before triggers, and its opportunity is saved once, with its roll-ups
    only_in_sfsim: it needs the class Shop
    apex: |
      Opportunity deal = deal();
      PricebookEntry seat = entry('Seat', 10);
      Shop.logs = true;
      insert new List<OpportunityLineItem>{line(deal, seat, 2, 8), line(deal, seat, 1, 4)};
      totals();
      deal = [SELECT Pricebook2.IsStandard, Account.Pipeline__c FROM Opportunity];
      System.debug(deal.Pricebook2.IsStandard + ' ' + deal.Account.Pipeline__c);
    output: |
      null null null true
      Deal Seat SEAT 10.00 true
      deal 20.00 2
      20.00 2.00 3.00 true
      true 20...
  amount-ignores-writes-while:
    documented: Amount ignores writes while there are lines, and the book is fixed
    source: Object Reference, "Opportunity"
    needs_empty: [Opportunity]
    apex: |
      Opportunity deal = deal(), queried = [SELECT Pricebook2Id FROM Opportunity];
      OpportunityLineItem line = line(deal, entry('Seat', 10), 2, 10);
      insert line;
      update deal;
      update queried;
      totals();
      refuse(new Opportunity(Id = deal.Id, Pricebook2Id = book()));
      delete line;
      totals();
      update deal;
      totals();
      undelete line;
    output: |
      20.00 2.00 2.00 true
      FIELD_INTEGRITY_EXCEPTION, ...cannot change pricebook on opportunity with line items)
      0.00 0.00 0.00 false
      999.00 99.90 0.00 false
      ! System.DmlException: Undelete failed...UNDELETE_FAILED...
  new-quantity-keeps-total:
    documented: a new quantity keeps the total unless the unit price is named, and a discount keeps the unit price
    source: Object Reference, "OpportunityLineItem"
    needs_empty: [OpportunityLineItem]
    apex: |
      OpportunityLineItem line = line(deal(), entry('Seat', 10), 2, null);
      line.TotalPrice = 30;
      insert line;
      prices();
      update new OpportunityLineItem(Id = line.Id, Quantity = 3);
      prices();
      line = [SELECT Quantity, UnitPrice FROM OpportunityLineItem];
      line.Quantity = 4;
      update line;
      prices();
      update new OpportunityLineItem(Id = line.Id, Discount = 25);
      prices();
      update new OpportunityLineItem(Id = line.Id, TotalPrice = 60);
      prices();
      refuse(new OpportunityLineItem(Id = line.Id, Quantity = 1, Discount = 5));
      refuse(new OpportunityLineItem(Id = line.Id, UnitPrice = 1, TotalPrice = 5));
    output: |
      2.00 x 15.00 = 30.00
      3.00 x 10.00 = 30.00
      4.00 x 10.00 = 40.00
      4.00 x 10.00 = 30.00
      4.00 x 20.00 = 60.00
      FIELD_INTEGRITY_EXCEPTION, ...
      INVALID_FIELD, Cannot change both 'UnitPrice' and 'TotalPrice' in update call
  lines-refused:
    assumed: the lines that are refused
    only_in_sfsim: it needs a trigger
    apex: |
      Opportunity deal = deal();
      PricebookEntry seat = entry('Seat', 10);
      OpportunityLineItem both = line(deal, seat, 2, 10);
      both.TotalPrice = 20;
      refuse(both);
      refuse(line(deal, seat, 0, 10));
      refuse(line(deal, new PricebookEntry(), 1, 10));
      refuse(line(deal, seat, 1, -5));
      update new PricebookEntry(Id = seat.Id, IsActive = false);
      refuse(line(deal, seat, 1, 10));
      update new Opportunity(Id = deal.Id, Pricebook2Id = book());
      refuse(line(deal, seat, 1, 10));
      totals();
    output: |
      FIELD_INTEGRITY_EXCEPTION, field integrity exception: UnitPrice (only one of unit price or total price may be specified)
      FIELD_INTEGRITY_EXCEPTION, field integrity exception: Quantity (quantity must be nonzero)
      FIELD_INTEGRITY_EXCEPTION, ...must specify pricebook entry id...
      FIELD_CUSTOM_VALIDATION_EXCEPTION, negative
      FIELD_INTEGRITY_EXCEPTION, field integrity exception: PricebookEntryId (pricebook entry is inactive)
      FIELD_INTEGRITY_EXCEPTION, ...(pricebook entry is in a different pricebook than the one assigned to the opportunity)
      999.00 99.90 null false
  amount-sum-lines-trigger:
    documented: Amount is the sum of the lines when a trigger saves them again, and after an undelete
    source: Object Reference, "Opportunity"
    only_in_sfsim: it needs a trigger
    apex: |
      Opportunity deal = deal();
      OpportunityLineItem line = line(deal, entry('Seat', 10), 2, 10);
      line.Description = 'halve';
      insert line;
      delete deal;
      undelete deal;
      totals();
    output: 10.00 1.00 2.00 true
  standard-price-comes-first:
    assumed: the standard price comes first, is given once, and is followed by entries that use it
    apex: |
      Id book = book();
      Product2 bare = new Product2(Name = 'Bare');
      insert bare;
      refuse(new PricebookEntry(Pricebook2Id = book, Product2Id = bare.Id, UnitPrice = 1));
      PricebookEntry seat = entry('Seat', 10);
      refuse(seat.clone());
      insert new PricebookEntry(Pricebook2Id = book, Product2Id = seat.Product2Id, UnitPrice = 10, UseStandardPrice = true);
      update new PricebookEntry(Id = seat.Id, UnitPrice = 12);
      update new Product2(Id = seat.Product2Id, Name = 'Chair');
      PricebookEntry own = [SELECT Name, UnitPrice FROM PricebookEntry WHERE Pricebook2Id = :book];
      System.debug(own.Name + ' ' + own.UnitPrice);
    output: |
      STANDARD_PRICE_NOT_DEFINED, No standard price defined for this product
      FIELD_INTEGRITY_EXCEPTION, This price definition already exists in this price book
      Chair 12.00
  product-use-standard-book:
    assumed: a product in use and the standard book stay, and a book in use is archived
    needs_empty: [OpportunityLineItem]
    apex: |
      PricebookEntry seat = entry('Seat', 10), own = new PricebookEntry(Pricebook2Id = book(), Product2Id = seat.Product2Id, UnitPrice = 5, IsActive = true);
      insert own;
      insert line(deal(), own, 1, 5);
      keep(seat.Product2Id);
      keep(standard());
      keep(own.Pricebook2Id);
      System.debug([SELECT COUNT() FROM Pricebook2] + ' ' + [SELECT COUNT() FROM PricebookEntry WHERE IsArchived = true ALL ROWS]);
      System.debug([SELECT PricebookEntry.Name FROM OpportunityLineItem].PricebookEntry.Name);
    output: |
      DELETE_FAILED
      DELETE_FAILED
      deleted
      1 1
      Seat
  quote-totals-follow-lines:
    assumed: a quote's totals follow its lines, and a synced quote's lines are mirrored both ways
    needs_empty: [Opportunity, OpportunityLineItem]
    apex: |
      Opportunity deal = deal();
      PricebookEntry seat = entry('Seat', 10);
      insert line(deal, seat, 1, 1);
      Quote offer = new Quote(Name = 'Q', OpportunityId = deal.Id, Pricebook2Id = standard(), Tax = 3);
      insert offer;
      QuoteLineItem line = new QuoteLineItem(QuoteId = offer.Id, PricebookEntryId = seat.Id, Quantity = 4, UnitPrice = 10, Discount = 25);
      insert line;
      offer = [SELECT Subtotal, TotalPrice, Discount, GrandTotal, LineItemCount, Account.Name FROM Quote];
      System.debug(new List<Object>{offer.Subtotal, offer.TotalPrice, offer.Discount, offer.GrandTotal, offer.LineItemCount, offer.Account.Name});
      update new Opportunity(Id = deal.Id, SyncedQuoteId = offer.Id);
      prices();
      update new QuoteLineItem(Id = line.Id, Quantity = 8);
      totals();
      insert line(deal, seat, 1, 5);
      System.debug([SELECT TotalPrice FROM Quote WHERE IsSyncing = true].TotalPrice);
      delete line;
      totals();
      update new Opportunity(Id = deal.Id, SyncedQuoteId = null);
      delete [SELECT Id FROM OpportunityLineItem];
      System.debug([SELECT LineItemCount FROM Quote WHERE IsSyncing = false].LineItemCount);
    output: |
      (40.00, 30.00, 25.00, 33.00, 1, Acme)
      4.00 x 10.00 = 30.00
      60.00 6.00 8.00 true
      65.00
      5.00 0.50 1.00 true
      1
  order-starts-draft-needs:
    assumed: an order starts as a draft, needs a line to be activated, and then keeps its lines
    needs_empty: [Order]
    apex: |
      Order sale = new Order(AccountId = deal().AccountId, EffectiveDate = Date.today(), Status = 'Activated', Pricebook2Id = standard());
      refuse(sale);
      sale.Status = 'Draft';
      insert sale;
      Order activation = new Order(Id = sale.Id, Status = 'Activated');
      refuse(activation);
      OrderItem line = new OrderItem(OrderId = sale.Id, PricebookEntryId = entry('Seat', 10).Id, Quantity = 3, UnitPrice = 7);
      insert line;
      update activation;
      sale = [SELECT TotalAmount, StatusCode, ActivatedDate FROM Order];
      System.debug(sale.TotalAmount + ' ' + sale.StatusCode + ' ' + (sale.ActivatedDate != null));
      refuse(line.clone());
      keep(line.Id);
      keep(sale.Id);
      update new Order(Id = sale.Id, Status = 'Draft');
      keep(sale.Id);
    output: |
      FAILED_ACTIVATION, For a new or cloned order, choose Draft.
      FAILED_ACTIVATION, ...
      21.00 Activated true
      ENTITY_IS_LOCKED, unable to modify activated order
      ENTITY_IS_LOCKED
      DELETE_FAILED
      deleted
  contract-activated-update-good:
    documented: a contract is activated by an update and for good, and ends with its term
    source: Object Reference, "Contract"
    needs_empty: [Contract]
    apex: |
      Contract agreed = new Contract(AccountId = deal().AccountId, Status = 'Activated', StartDate = Date.newInstance(2027, 1, 1), ContractTerm = 14);
      refuse(agreed);
      agreed.Status = 'Draft';
      insert agreed;
      update new Contract(Id = agreed.Id, Status = 'Activated');
      System.debug(String.valueOf([SELECT EndDate FROM Contract WHERE StatusCode = 'Activated'].EndDate));
      refuse(agreed);
      keep(agreed.Id);
      keep(agreed.AccountId);
    output: |
      FAILED_ACTIVATION, Choose a valid contract status and save your changes. Ask your admin for details.
      2028-02-29
      FAILED_ACTIVATION, ...
      DELETE_FAILED
      DELETE_FAILED
  asset-needs-holder-takes:
    assumed: an asset needs a holder, and takes its descendants along to a new root
    needs_empty: [Asset]
    apex: |
      refuse(new Asset(Name = 'Alone'));
      Id holder = deal().AccountId;
      Asset top = new Asset(Name = 'Top', AccountId = holder), middle = new Asset(Name = 'Middle', AccountId = holder);
      insert new List<Asset>{top, middle};
      insert new Asset(Name = 'Low', AccountId = holder, ParentId = middle.Id, Product2Id = entry('Seat', 1).Product2Id);
      update new Asset(Id = middle.Id, ParentId = top.Id);
      for (Asset each : [SELECT AssetLevel, RootAsset.Name, ProductCode FROM Asset ORDER BY AssetLevel]) System.debug(each.AssetLevel + ' ' + each.RootAsset.Name + ' ' + each.ProductCode);
    output: |
      FIELD_INTEGRITY_EXCEPTION, Every asset needs an account, a contact, or both.
      1 Top null
      2 Top null
      3 Top SEAT
  work-order-totals-lines:
    assumed: a work order totals its lines, and an appointment takes after it
    only_in_sfsim: it uses WorkOrder, which parity does not send
    apex: |
      WorkOrder work = new WorkOrder(AccountId = deal().AccountId, Pricebook2Id = standard(), Duration = 2, Status = 'In Progress');
      insert work;
      insert new WorkOrderLineItem(WorkOrderId = work.Id, PricebookEntryId = entry('Seat', 10).Id, Quantity = 3);
      insert new ServiceAppointment(ParentRecordId = work.Id, Status = 'Cannot Complete');
      update new WorkOrder(Id = work.Id, Status = 'Closed');
      work = [SELECT TotalPrice, LineItemCount, ServiceAppointmentCount, IsClosed, RootWorkOrderId FROM WorkOrder];
      System.debug(new List<Object>{work.TotalPrice, work.LineItemCount, work.ServiceAppointmentCount, work.IsClosed, work.RootWorkOrderId == work.Id});
      ServiceAppointment visit = [SELECT Account.Name, DurationInMinutes, ParentRecordType, ParentRecordStatusCategory, StatusCategory FROM ServiceAppointment];
      System.debug(new List<Object>{visit.Account.Name, visit.DurationInMinutes.intValue(), visit.ParentRecordType, visit.ParentRecordStatusCategory, visit.StatusCategory});
    output: |
      (30.00, 1, 1, true, true)
      (Acme, 120, WorkOrder, Closed, CannotComplete)
  entitlement-status-follows-dates:
    documented: an entitlement's status follows its dates and the clock
    source: Object Reference, "Entitlement"
    only_in_sfsim: it takes more than one transaction
    apex: |
      insert new Entitlement(Name = 'Gold', AccountId = deal().AccountId, StartDate = Date.today() + 1, EndDate = Date.today() + 1);
      System.debug([SELECT Status FROM Entitlement].Status);
      -- advance 1d
      System.debug([SELECT COUNT() FROM Entitlement WHERE Status = 'Active']);
      -- advance 1d
      System.debug([SELECT Status FROM Entitlement].Status);
    output: |
      Inactive
      1
      Expired
