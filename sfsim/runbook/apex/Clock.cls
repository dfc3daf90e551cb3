/**
 * $mark. It lets $name keep converted jobs at their local times.
 *
 * It finds that class by name, because a schedule locks every class that its code refers to.
 */
public without sharing class ${name}Clock implements Schedulable {
    public void execute(SchedulableContext context) {
        ((Schedulable) System.Type.forName('$name').newInstance()).execute(context);
    }
}
