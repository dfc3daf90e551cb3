"""Reports as single web pages that work offline.

Start at `page.write_page`, which takes the `Rehearsal`s of `content`. `check` and `timetable` write the pages
of those two commands. The Jinja templates in assets/ escape all text, and the scripts there draw the charts.
"""
