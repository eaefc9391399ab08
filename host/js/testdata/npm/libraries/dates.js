import { CronExpressionParser } from "cron-parser";
import { addBusinessDays } from "date-fns/addBusinessDays";
import { format } from "date-fns/format";
import { intlFormat } from "date-fns/intlFormat";
import { intlFormatDistance } from "date-fns/intlFormatDistance";
import dayjs from "dayjs";
import timezone from "dayjs/plugin/timezone.js";
import utc from "dayjs/plugin/utc.js";
import ms from "ms";

dayjs.extend(utc);
dayjs.extend(timezone);
const DATE = new Date("2026-03-07T23:30:00Z");

export default {
  dayjs: () => [dayjs(DATE).tz("Asia/Tokyo").format(), dayjs.tz("2026-03-08 12:00", "America/New_York").toISOString(), dayjs.tz.guess()],
  dateFns: () => [format(addBusinessDays(DATE, 3), "PPPPpp"), intlFormat(DATE), intlFormatDistance(DATE, new Date("2026-03-09"))],
  cronParser: () => CronExpressionParser.parse("0 9 * * 1-5", { currentDate: DATE, tz: "Europe/Berlin" }).take(2),
  ms: () => [ms("1.5h"), ms(90_000, { long: true })],
};
