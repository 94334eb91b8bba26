from django.shortcuts import render

ITEMS = [{"price": 12}, {"price": 30}]


def home(request):
    return render(request, "page.html", {"title": "Shop"})


def cart(request):
    total = ITEMS[0]["price"] + ITEMS[1]["price"]
    return render(request, "page.html", {"title": "Cart", "total": total})
