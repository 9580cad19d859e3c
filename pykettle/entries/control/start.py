import calendar
from datetime import datetime, timedelta
from enum import Enum
from zoneinfo import ZoneInfo

from pykettle.engine import Entry, Result, entry, setting
from pykettle.engine.waiting import Timer
from pykettle.values import conventions


class Schedule(Enum):
    NONE = 0
    INTERVAL = 1
    DAILY = 2
    WEEKLY = 3
    MONTHLY = 4


@entry("SPECIAL")
class Start(Entry):
    """START, where a job begins, now or on its schedule, once or again and again; or Dummy, which changes nothing."""

    start: bool = setting("start")
    repeat: bool = setting("repeat")
    schedule: Schedule = setting("schedulerType")
    interval_seconds: int = setting("intervalSeconds")
    interval_minutes: int = setting("intervalMinutes")
    hour: int = setting("hour")
    minute: int = setting("minutes")
    weekday: int = setting("weekDay")  # 0 is Sunday
    day_of_month: int = setting("dayOfMonth")

    ignores = ("dummy", "interval")
    evaluates = False

    def repeats(self) -> bool:
        return self.repeat

    def execute(self, result: Result) -> None:
        if self.start and self.schedule is not Schedule.NONE:
            seconds = self.seconds_after(datetime.fromtimestamp(self.run.now() // 1000, ZoneInfo(conventions().zone)))
            if seconds > 0:
                self.job.log.basic(f"Sleeping: {seconds // 60} minutes (sleep time={seconds * 1000})")
                self.run.service(Timer).wait(self, seconds)
        result.ok |= self.start

    def seconds_after(self, now: datetime) -> int:
        """How long to wait for the next start. Kettle keeps the present second within the minute."""
        if self.schedule is Schedule.INTERVAL:
            return self.interval_minutes * 60 + self.interval_seconds
        due = now.replace(hour=0, minute=0) + timedelta(hours=self.hour, minutes=self.minute)
        period = 1
        if self.schedule is Schedule.WEEKLY:
            due, period = due + timedelta((self.weekday - now.isoweekday()) % 7), 7
        elif self.schedule is Schedule.MONTHLY:
            due += timedelta(self.day_of_month - now.day)
            following = (due.replace(day=1) + timedelta(31)).replace(day=1)
            last_day = calendar.monthrange(following.year, following.month)[1]
            period = (following.replace(day=min(due.day, last_day)) - due).days
        if due <= now:
            due += timedelta(period)
        return int(due.timestamp() - now.timestamp())
