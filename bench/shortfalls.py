LIMITS: dict[str, str] = {}
