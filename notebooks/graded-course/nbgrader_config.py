"""Run nbgrader from this folder."""

c = get_config()
c.CourseDirectory.course_id = "cuda"

# bgc's budget of steps ends an endless kernel. This limit is for the rest of a cell, and is wide
# so that a busy machine costs nobody marks.
c.Execute.timeout = 120
