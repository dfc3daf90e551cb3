"""Object and field permissions, as queries enforce them."""

from sfsim.database.access.permissions import JOBS, Permission, RunningUser
from sfsim.soql.names import no_such_column, no_such_object
from sfsim.soql.plan import Statement, Use


def denied_uses(statement: Statement, user: RunningUser) -> list[Use]:
    if user.modifies_all_data and not user.withheld_fields:
        return []
    return [use for use in statement.uses if not _may_read(user, use)]


def refuse_denied(statement: Statement, user: RunningUser, in_user_mode: bool) -> None:
    """Refuse denied objects and fields.

    User mode calls them absent; SECURITY_ENFORCED checks only SELECT and FROM.
    """
    for use in denied_uses(statement, user):
        source, name = statement.source, use.sobject.name
        subject = f"{name}.{use.field.name}" if use.field else name
        fix = f"give {user.row['Username']} read access to {subject}"
        if name == JOBS:
            fix += ", by View Setup and Configuration, or query it in system mode"
        if in_user_mode:
            if use.field:
                error = no_such_column(source, use.at, use.field.name, use.sobject, fix)
            else:
                error = no_such_object(source, use.at, name, fix)
            for each in statement.uses:
                if not (_may_read(user, each) and user.may(Permission.READ, each.sobject)):
                    names = error.inaccessible.setdefault(each.sobject.name, [])
                    names += [each.field.name] if each.field else []
            raise error
        if use.is_selected:
            message = "Insufficient permissions: secure query included inaccessible field"
            raise source.reject(use.at, message, "INSUFFICIENT_ACCESS", fix)


def _may_read(user: RunningUser, use: Use) -> bool:
    if use.field:
        return user.may_use_field(Permission.READ, use.sobject, use.field)
    return user.may(Permission.READ, use.sobject)


def note_assumed_access(statement: Statement, user: RunningUser) -> None:
    for use in statement.uses:
        if use.field:
            user.note_use_of_field(Permission.READ, use.sobject, use.field)
        elif use.sobject.name == JOBS:
            user.note_use_of_jobs(f"read {JOBS}")
