module example.com/mortal

go 1.26
