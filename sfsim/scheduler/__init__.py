"""Asynchronous work: the event loop, and the jobs that run on it.

sfsim.scheduler.loop explains the design.
"""
