/**
 * $mark. It starts the scheduled jobs of production again in a new sandbox.
 *
 * Salesforce reads a cron expression in the time zone of the user who schedules it, and runs this class as
 * Automated Process. Where that zone is not the job's, the expression is converted, and ${name}Clock
 * converts it again when the clocks change.
 */
global without sharing class $name implements SandboxPostCopy, Schedulable {
    // To leave a job out of the sandbox, delete its line here.
    @TestVisible
    private static List<JobTime> productionJobs() {
        List<JobTime> jobs = new List<JobTime>();$jobs
        return jobs;
    }

    @TestVisible
    private static Schedulable newJob(String name) {$constructors
        return null;
    }

    private static final Long HOUR_MS = 3600000;

    @TestVisible private List<JobTime> jobs = productionJobs();
    @TestVisible private String clockName = '$name clock (' + UserInfo.getName() + ')';
    @TestVisible private Schedulable standIn; // The test schedules this, so that it runs no real job.

    global $name() {
    }

    global void runApexClass(SandboxContext context) {$own_class
        startJobs();
    }

    /** For Execute Anonymous: schedules the jobs that are missing, as the running user. */
    public void restore() {
        requireSandbox();
        startJobs();
    }

    /** For Execute Anonymous: makes these jobs the running user's, whoever has them now. */
    public void takeOver(Set<String> names) {
        requireSandbox();
        Map<String, CronTrigger> scheduled = scheduledByName();
        for (JobTime job : jobs) {
            CronTrigger current = scheduled.get(job.name.toLowerCase());
            if (names.contains(job.name) && !isMine(current)) {
                start(job, current, System.now());
            }
        }
    }

    /** The clock calls this five minutes before each hour. It never starts a job that was deleted. */
    global void execute(SchedulableContext context) {
        Map<String, CronTrigger> scheduled = scheduledByName();
        if (scheduled.containsKey(clockName.toLowerCase())) {
            Long nearestHour = (System.now().getTime() + HOUR_MS / 2) / HOUR_MS * HOUR_MS;
            for (JobTime job : jobs) {
                correct(job, scheduled.get(job.name.toLowerCase()), Datetime.newInstance(nearestHour));
            }
            startOrStopClock();
        }
    }

    private void startJobs() {
        Map<String, CronTrigger> scheduled = scheduledByName();
        for (JobTime job : jobs) {
            CronTrigger current = scheduled.get(job.name.toLowerCase());
            if (current == null) {
                start(job, null, System.now());
            } else {
                correct(job, current, System.now());
            }
        }
        startOrStopClock();
    }

    /** Moves a job that a clock change, or a missing conversion, has left at the wrong hour. */
    private void correct(JobTime job, CronTrigger current, Datetime moment) {
        if (!isMine(current)) {
            return;
        }
        Integer shift = job.shiftInto(UserInfo.getTimeZone(), moment);
        String wanted = job.shiftedBy(shift);
        if (wanted == null || wanted == current.CronExpression) {
            return;
        }
        // An expression that is none of these was chosen by somebody, and stays.
        for (Integer was : new List<Integer>{ shift - 60, shift + 60, shift - 30, shift + 30, 0 }) {
            if (job.shiftedBy(was) == current.CronExpression) {
                // Moving it now would lose the firing that is about to come, or repeat the last one.
                Boolean isDue = current.State != 'PAUSED' && current.NextFireTime < moment;
                Boolean wouldRepeat = was < shift && current.PreviousFireTime > System.now().addHours(-1);
                if (!isDue && !wouldRepeat) {
                    start(job, current, moment);
                }
                return;
            }
        }
    }

    /** One job that fails must not keep the others from starting. */
    private void start(JobTime job, CronTrigger replaced, Datetime moment) {
        String expression = job.shiftedBy(job.shiftInto(UserInfo.getTimeZone(), moment));
        if (expression == null) {
            report(job.name, 'its days cannot be written in the time zone ' + UserInfo.getTimeZone().getID());
        } else if (!hasRoomForAJob()) {
            report(job.name, 'this transaction is near its limits; run it again');
        } else {
            try {
                Schedulable instance = standIn != null ? standIn : newJob(job.name);
                if (replaced != null) {
                    System.abortJob(replaced.Id);
                }
                String jobId = System.schedule(job.name, expression, instance);
                if (replaced != null ? replaced.State == 'PAUSED' : job.isPaused) {
                    System.pauseJobById(jobId);
                }
            } catch (Exception error) {
                report(job.name, error.getTypeName() + ': ' + error.getMessage());
            }
        }
    }

    private void startOrStopClock() {
        Map<String, CronTrigger> scheduled = scheduledByName();
        Boolean isNeeded = false;
        for (JobTime job : jobs) {
            isNeeded = isNeeded || (isMine(scheduled.get(job.name.toLowerCase())) && job.movesWithTheClocks());
        }
        CronTrigger clock = scheduled.get(clockName.toLowerCase());
        try {
            if (isNeeded && clock == null) {
                System.schedule(clockName, '0 55 * * * ?', new ${name}Clock());
            } else if (!isNeeded && clock != null) {
                System.abortJob(clock.Id);
            }
        } catch (Exception error) {
            report(clockName, error.getMessage());
        }
    }

    @TestVisible
    private static Boolean hasRoomForAJob() {
        return Limits.getDmlStatements() + 10 < Limits.getLimitDmlStatements()
            && Limits.getQueries() + 15 < Limits.getLimitQueries();
    }

    @TestVisible
    private static Map<String, CronTrigger> scheduledByName() {
        Map<String, CronTrigger> scheduled = new Map<String, CronTrigger>();
        for (CronTrigger row : [
            SELECT Id, OwnerId, State, CronExpression, TimeZoneSidKey, NextFireTime, PreviousFireTime,
                CronJobDetail.Name
            FROM CronTrigger WHERE CronJobDetail.JobType = '7'
        ]) {
            scheduled.put(row.CronJobDetail.Name.toLowerCase(), row);
        }
        return scheduled;
    }

    private static Boolean isMine(CronTrigger row) {
        return row != null && row.OwnerId == UserInfo.getUserId();
    }

    private static void requireSandbox() {
        Boolean isSandbox = [SELECT IsSandbox FROM Organization].IsSandbox;
        System.assert(isSandbox || System.Test.isRunningTest(), 'Run this in the sandbox, not in production');
    }

    private static void report(String name, String reason) {
        System.debug(LoggingLevel.ERROR, 'NOT SCHEDULED: ' + name + ': ' + reason);
    }

    /** When a job fires in production. */
    @TestVisible
    private class JobTime {
        @TestVisible String name;
        String zone;
        String expression;
        List<Integer> hours;
        // The expression's last fields for the day before, the same day and the day after. One is null
        // where cron cannot say it, as with the day after the first Monday of a month.
        List<String> days;
        Boolean isPaused;

        @TestVisible
        JobTime(String name, String zone, String expression, List<Integer> hours, List<String> days, Boolean isPaused) {
            this.name = name;
            this.zone = zone;
            this.expression = expression;
            this.hours = hours;
            this.days = days;
            this.isPaused = isPaused;
        }

        /** The minutes by which the other zone is ahead of the job's own. */
        @TestVisible
        Integer shiftInto(System.TimeZone other, Datetime moment) {
            return (other.getOffset(moment) - System.TimeZone.getTimeZone(zone).getOffset(moment)) / 60000;
        }

        /** Null if no single expression fires so many minutes later. */
        @TestVisible
        String shiftedBy(Integer minutes) {
            if (minutes == 0) {
                return expression;
            }
            List<String> fields = expression.split(' ');
            Integer minute = Integer.valueOf(fields[1]) + minutes + 1440; // counted from the day before
            List<Integer> newHours = new List<Integer>();
            Set<String> newDays = new Set<String>();
            for (Integer hour : hours) {
                Integer total = hour * 60 + minute;
                newHours.add(Math.mod(total, 1440) / 60);
                newDays.add(total < 0 || total >= 3 * 1440 ? null : days[total / 1440]);
            }
            if (newDays.size() > 1 || newDays.contains(null)) {
                return null;
            }
            newHours.sort();
            return fields[0] + ' ' + Math.mod(minute + 1440, 60) + ' '
                + (newHours.size() == 24 ? '*' : String.join(newHours, ',')) + ' ' + new List<String>(newDays)[0];
        }

        Boolean movesWithTheClocks() {
            Set<Integer> shifts = new Set<Integer>();
            for (Integer month = 0; month < 12; month++) {
                shifts.add(shiftInto(UserInfo.getTimeZone(), System.now().addMonths(month)));
            }
            Set<String> expressions = new Set<String>();
            for (Integer shift : shifts) {
                expressions.add(shiftedBy(shift));
            }
            return expressions.size() > 1;
        }
    }
}
