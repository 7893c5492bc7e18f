def valid(given):
    dates, moment = given
    return len(dates) > 0 and dates == sorted(set(dates)) and dates[0] <= moment
