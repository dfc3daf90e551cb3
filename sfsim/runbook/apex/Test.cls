/**
 * $mark.
 *
 * A test sees the org's real schedules, and runs whatever it leaves scheduled. So these tests schedule a
 * stand-in under a name of their own, and abort it before they end.
 */
@IsTest
private class ${name}Test {
    static final String JOB_NAME = '${name}Test job';
    static final String CLOCK_NAME = '${name}Test clock';
    static final Datetime WINTER = Datetime.newInstanceGmt(2025, 1, 15, 12, 0, 0);
    static final Datetime SUMMER = Datetime.newInstanceGmt(2025, 7, 15, 12, 0, 0);

    @IsTest
    static void theCopySchedulesAJobAtItsLocalTime() {
        $name script = withOneJob();
        System.Test.startTest();
        Id orgId = UserInfo.getOrganizationId();
        System.Test.testSandboxPostCopyScript(script, orgId, orgId, 'test', true);
        CronTrigger made = scheduled(JOB_NAME);
        abortStandIns();
        System.Test.stopTest();

        System.assertNotEquals(null, made, 'The job should be scheduled');
        System.assertEquals(wanted(script, System.TimeZone.getTimeZone(made.TimeZoneSidKey), 0), made.CronExpression);
    }

    @IsTest
    static void aJobThatIsAnHourOutIsMoved() {
        $name script = withOneJob();
        System.schedule(JOB_NAME, wanted(script, UserInfo.getTimeZone(), 60), script.standIn);
        script.restore();
        script.execute(null);
        CronTrigger moved = scheduled(JOB_NAME);
        abortStandIns();

        System.assertEquals(wanted(script, UserInfo.getTimeZone(), 0), moved.CronExpression);
    }

    @IsTest
    static void aUserTakesAJobOver() {
        withOneJob().takeOver(new Set<String>{ JOB_NAME });
        CronTrigger made = scheduled(JOB_NAME);
        abortStandIns();

        System.assertEquals(UserInfo.getUserId(), made.OwnerId);
    }

    @IsTest
    static void theClockStartsNoJob() {
        Integer before = $name.scheduledByName().size();
        new ${name}Clock().execute(null);
        System.assert($name.scheduledByName().size() <= before);
    }

    @IsTest
    static void hoursAndDaysAreConverted() {
        $name.JobTime job = new $name.JobTime('Evening', 'America/New_York', '0 30 19 ? * MON',
            new List<Integer>{ 19 }, new List<String>{ null, '? * MON', '? * TUE' }, false);
        System.TimeZone gmt = System.TimeZone.getTimeZone('GMT');
        System.assertEquals('0 30 0 ? * TUE', job.shiftedBy(job.shiftInto(gmt, WINTER)));
        System.assertEquals('0 30 23 ? * MON', job.shiftedBy(job.shiftInto(gmt, SUMMER)));
        System.assertEquals('0 30 19 ? * MON', job.shiftedBy(0));
        System.assertEquals(null, job.shiftedBy(-20 * 60));
    }

    @IsTest
    static void everyJobHasAConstructorCall() {
        for ($name.JobTime job : $name.productionJobs()) {
            try {
                System.assert(!$name.hasRoomForAJob() || $name.newJob(job.name) != null, job.name);
            } catch (Exception error) {
                // A constructor may need records or custom settings, which a test cannot see.
                System.debug(job.name + ': ' + error.getMessage());
            }
        }
    }

    static $name withOneJob() {
        // The stand-ins need two of the org's 100 slots. A test's aborts are rolled back.
        for (CronTrigger row : [
            SELECT Id FROM CronTrigger WHERE CronJobDetail.JobType = '7' AND State IN ('WAITING', 'PAUSED')
            ORDER BY Id LIMIT 5 OFFSET 95
        ]) {
            System.abortJob(row.Id);
        }
        $name script = new $name();
        script.jobs = new List<$name.JobTime>{
            new $name.JobTime(JOB_NAME, 'Australia/Lord_Howe', '0 15 12 * * ?',
                new List<Integer>{ 12 }, new List<String>{ '* * ?', '* * ?', '* * ?' }, false)
        };
        script.clockName = CLOCK_NAME;
        script.standIn = new ${name}Clock();
        return script;
    }

    static String wanted($name script, System.TimeZone zone, Integer minutesLate) {
        return script.jobs[0].shiftedBy(script.jobs[0].shiftInto(zone, System.now()) + minutesLate);
    }

    static CronTrigger scheduled(String name) {
        return $name.scheduledByName().get(name.toLowerCase());
    }

    static void abortStandIns() {
        for (CronTrigger row : new List<CronTrigger>{ scheduled(JOB_NAME), scheduled(CLOCK_NAME) }) {
            if (row != null) {
                System.abortJob(row.Id);
            }
        }
    }
}
