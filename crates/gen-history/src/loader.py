"""Loads a file of orders: python3 loader.py CSV"""

import sys
from datetime import date


def load(path: str) -> int:
    orders = []
    with open(path, encoding="utf-8-sig") as file:
        file.readline()
        for line in filter(str.strip, file):
            order, day, item, quantity, price = line.strip().split(",")
            shipped = date.fromisoformat(day)
            orders.append((int(order), shipped, item, int(quantity), float(price)))
    return len(orders)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: loader.py CSV")
    try:
        print(f"loaded {load(sys.argv[1])} orders")
    except (OSError, ValueError) as error:
        sys.exit(f"load failed: {error}")
