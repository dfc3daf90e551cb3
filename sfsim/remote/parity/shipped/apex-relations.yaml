setup: |
  Id user(String name) {
      User user = [SELECT ProfileId, TimeZoneSidKey, LocaleSidKey, LanguageLocaleKey, EmailEncodingKey FROM User WHERE Id = :UserInfo.getUserId()][0].clone();
      user.LastName = user.Alias = name;
      user.Username = user.Email = name + '@example.com';
      insert user;
      return user.Id;
  }
  Opportunity deal() {
      Opportunity deal = new Opportunity(Name = 'Deal', StageName = 'Prospecting', CloseDate = Date.today(), Amount = 10);
      insert deal;
      return deal;
  }

probes:
  status-tables-show-new:
    documented: the status tables show a new org's picklists
    source: Object Reference, "LeadStatus"
    apex: |
      System.debug([SELECT MasterLabel FROM LeadStatus WHERE IsConverted = true].MasterLabel);
      System.debug([SELECT ApiName FROM CaseStatus WHERE IsClosed = true].ApiName + ' ' + [SELECT ApiName FROM CaseStatus WHERE IsDefault = true].ApiName);
      System.debug([SELECT ApiName FROM TaskStatus WHERE IsClosed = true].ApiName + ' ' + [SELECT ApiName FROM TaskPriority WHERE IsHighPriority = true].ApiName);
      OpportunityStage won = [SELECT MasterLabel, DefaultProbability, ForecastCategory, SortOrder FROM OpportunityStage WHERE IsActive = true AND IsWon = true];
      System.debug(new List<Object>{won.MasterLabel, won.DefaultProbability, won.ForecastCategory, won.SortOrder});
      System.debug([SELECT ApiName FROM ContractStatus WHERE StatusCode = 'InApproval'].ApiName + ' ' + [SELECT COUNT(Id) n FROM OrderStatus][0].get('n'));
    output: |
      Closed - Converted
      Closed New
      Completed High
      (Closed Won, 100, Closed, 9)
      In Approval Process 2
  default-business-hours-always:
    assumed: the default business hours are always open, and a case takes them
    needs_empty: [Case]
    apex: |
      Id hours = [SELECT Id FROM BusinessHours WHERE IsDefault = true AND IsActive = true].Id;
      Datetime start = Datetime.newInstanceGmt(2027, 1, 2, 23, 0, 0);
      System.debug(BusinessHours.isWithin(hours, start) + ' ' + BusinessHours.add(hours, start, 7200999) + ' ' + BusinessHours.diff(hours, start, start.addDays(-2)));
      insert new Case();
      System.debug([SELECT BusinessHoursId FROM Case].BusinessHoursId == hours);
    output: |
      true 2027-01-03 01:00:00 -172800000
      true
  record-owner-share-which:
    documented: a record's owner has a share, which follows the record
    source: Object Reference, "OpportunityShare"
    only_in_sfsim: it uses AccountShare, which parity does not send
    apex: |
      Account account = new Account(Name = 'Acme');
      insert account;
      Id other = user('bob');
      System.debug([SELECT RowCause, AccountAccessLevel FROM AccountShare WHERE UserOrGroupId = :UserInfo.getUserId()].AccountAccessLevel);
      Savepoint before = Database.setSavepoint();
      update new Account(Id = account.Id, OwnerId = other);
      AccountShare share = [SELECT UserOrGroupId, RowCause FROM AccountShare];
      System.debug((share.UserOrGroupId == other) + ' ' + share.RowCause + ' ' + Database.delete(share, false).isSuccess());
      Database.rollback(before);
      System.debug([SELECT (SELECT UserOrGroupId FROM Shares) FROM Account].Shares[0].UserOrGroupId == UserInfo.getUserId());
      delete account;
      System.debug([SELECT COUNT() FROM AccountShare]);
    output: |
      All
      true Owner false
      true
      0
  team-member-share-code:
    documented: a team member has a share that code cannot delete, and is updated when added again
    source: Object Reference, "OpportunityTeamMember"
    only_in_sfsim: it uses OpportunityShare, which parity does not send
    apex: |
      Id dealId = deal().Id, bob = user('bob');
      insert new OpportunityTeamMember(OpportunityId = dealId, UserId = bob, TeamMemberRole = 'Sales Rep', OpportunityAccessLevel = 'Read');
      insert new OpportunityTeamMember(OpportunityId = dealId, UserId = bob, OpportunityAccessLevel = 'Edit');
      OpportunityTeamMember member = [SELECT TeamMemberRole FROM OpportunityTeamMember];
      OpportunityShare share = [SELECT OpportunityAccessLevel FROM OpportunityShare WHERE RowCause = 'Team'];
      System.debug(member.TeamMemberRole + ' ' + share.OpportunityAccessLevel + ' ' + Database.delete(share, false).isSuccess());
      delete member;
      System.debug([SELECT COUNT() FROM OpportunityShare WHERE RowCause = 'Team']);
    output: |
      Sales Rep Edit false
      0
  deleted-member-account-team:
    assumed: a deleted member of an account team is absent from ALL ROWS
    apex: |
      Account account = new Account(Name = 'Acme');
      insert account;
      AccountTeamMember member = new AccountTeamMember(AccountId = account.Id, UserId = user('bob'));
      insert member;
      delete member;
      System.debug([SELECT COUNT() FROM AccountTeamMember ALL ROWS]);
    output: 0
  member-case-team-access:
    documented: a member of a case team has the access of their role
    source: Object Reference, "CaseTeamRole"
    only_in_sfsim: it takes more than one transaction
    apex: |
      insert new CaseTeamRole(Name = 'Helper', AccessLevel = 'Edit');
      -- next
      Case issue = new Case();
      insert issue;
      insert new CaseTeamMember(ParentId = issue.Id, MemberId = user('bob'), TeamRoleId = [SELECT Id FROM CaseTeamRole].Id);
      System.debug([SELECT CaseAccessLevel FROM CaseShare WHERE RowCause = 'Team'].CaseAccessLevel);
    output: Edit
  platform-keeps-groups-roles:
    documented: the platform keeps groups for roles and for all users, and a queue cannot own accounts
    source: Object Reference, "Group"
    apex: |
      UserRole role = new UserRole(Name = 'Sales Lead');
      insert role;
      for (Group each : [SELECT Type, DeveloperName FROM Group ORDER BY Id]) System.debug(each.Type + ' ' + each.DeveloperName);
      delete role;
      System.debug([SELECT COUNT() FROM Group] + ' ' + Database.delete([SELECT Id FROM Group], false)[0].isSuccess());
      Group queue = new Group(Name = 'Triage', Type = 'Queue');
      insert queue;
      for (String name : new List<String>{'Case', 'Account'})
          System.debug(Database.insert(new QueueSobject(QueueId = queue.Id, SobjectType = name), false).isSuccess());
    output: |
      Organization AllInternalUsers
      Role Sales_Lead
      RoleAndSubordinatesInternal Sales_Lead
      1 false
      true
      false
  opportunity-history-gains-row:
    documented: an opportunity's history gains a row only for its stage, amount, probability or close date
    source: Object Reference, "OpportunityHistory"
    needs_empty: [Opportunity]
    apex: |
      Opportunity deal = deal();
      Id firstId = [SELECT Id FROM OpportunityHistory].Id;
      update new Opportunity(Id = deal.Id, Name = 'Renamed');
      update new Opportunity(Id = deal.Id, StageName = 'Closed Won', Amount = 20);
      for (OpportunityHistory row : [SELECT StageName, Amount, PrevAmount FROM OpportunityHistory ORDER BY Amount])
          System.debug(new List<Object>{row.Id == firstId, row.StageName, row.Amount, row.PrevAmount});
      delete deal;
      System.debug([SELECT COUNT() FROM OpportunityHistory]);
    output: |
      (true, Prospecting, 10.00, null)
      (false, Closed Won, 20.00, 10.00)
      0
  test-make-history-row:
    assumed: a test can make a history row with values from JSON
    apex: |
      AccountHistory row = (AccountHistory) JSON.deserialize('{"Field": "NumberOfEmployees", "OldValue": 5}', AccountHistory.class);
      System.debug((Integer) row.OldValue + 1);
    output: 6
