<actor name="gull" geometry="props/barrel.obj" speed="6" flies="true"/>
