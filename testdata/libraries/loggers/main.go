// Command loggers recovers a panic by hand, and logs it as users of each logger do.
package main

import "example.com/libraries/shop"

// styles is filled by each logger's file.
var styles = map[string]func(shop.Work){}

func main() { shop.Main(styles) }
