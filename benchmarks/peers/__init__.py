"""The programs that Sortwell is compared with, written as their own users would write them."""
